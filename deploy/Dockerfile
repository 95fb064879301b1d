FROM golang:1.26.8-trixie AS modules
WORKDIR /src
ENV GOWORK=off CGO_ENABLED=1 GOFLAGS="-trimpath -buildvcs=false -tags=netgo,osusergo,timetzdata"
COPY go.mod go.sum ./
RUN go mod download

FROM modules AS imports
COPY . .
RUN go list -deps -f '{{if or .Standard (not .Module.Main)}}{{.ImportPath}}{{end}}' ./services/masbench >/all && sort /all >/imports

# Libraries take minutes to compile. This layer is made again only when the list of them changes.
FROM modules AS build
COPY --from=imports /imports /imports
RUN xargs go build </imports
COPY . .
ARG VERSION=docker
RUN go build -o /image/masbench -ldflags "-s -w -X main.version=$VERSION -linkmode=external -extldflags=-static" ./services/masbench && \
    go build -o /image/shim -ldflags "-s -w" ./deploy/shim && \
    install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt

FROM scratch
COPY --from=build /image/ /
WORKDIR /work
USER 65532:65532
ENV METRICS_LISTEN=:9464
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["/shim", "health"]
ENTRYPOINT ["/masbench"]
