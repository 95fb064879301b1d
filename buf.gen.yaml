version: v2
plugins:
  - local: [env, GOWORK=off, go, tool, -modfile=deploy/tools/go.mod, protoc-gen-go]
    out: .
    opt: module=github.com/masbench/masbench
