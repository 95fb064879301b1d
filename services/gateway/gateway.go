// Package gateway makes an agent that runs elsewhere a variant. It posts each trial to the agent, and
// serves the metered model endpoint and the SQL tool that the agent calls back.
package gateway

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

type gateway struct {
	outside.Settings
	listening *net.TCPAddr
	sessions  sessions
	queues    map[string]*queue
}

// Serve runs outside agents' trials until the process drains or ctx ends.
func Serve(ctx context.Context, runtime *worker.Runtime, settings outside.Settings) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return usererr.New("GATEWAY_LISTEN: %w", err)
	}
	g := &gateway{Settings: settings, listening: listener.Addr().(*net.TCPAddr), queues: map[string]*queue{}}
	g.sessions.byHash = map[tokenHash]*session{}
	for name := range g.Agents {
		g.queues[name] = newQueue()
	}
	server := &http.Server{
		Handler: g.routes(), ReadHeaderTimeout: time.Minute, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: largestHeader,
		ErrorLog: zap.NewStdLog(runtime.Log),
	}
	go func() { _ = server.Serve(listener) }() // It ends only by Close.
	defer server.Close()

	stop, err := bus.Answer(runtime.Bus, outside.ReachSubject, func(variant *pb.Variant) proto.Message {
		if err := g.reach(ctx, variant.GetName()); err != nil {
			return &pb.ProbeReply{Error: err.Error()}
		}
		return &pb.ProbeReply{}
	})
	if err != nil {
		return err
	}
	defer stop()
	runtime.Log.Info("the gateway is listening", zap.String("role", outside.Gateway), zap.Stringer("address", g.listening),
		zap.Strings("agents", g.Names()))

	serving := outside.Role
	serving.Act, serving.Hello = g.act, func(*service.Env) map[string]string { return g.Hello() }
	return runtime.Serve(ctx, &serving)
}

// reach says why trials could not get to an agent, or its calls could not get back. It sends the agent nothing.
func (g *gateway) reach(ctx context.Context, name string) error {
	remote, err := g.Check(ctx, name)
	if remote && g.Advertise == "" && g.listening.IP.IsLoopback() {
		return fmt.Errorf("agent %s is on another machine, and could not call back a gateway on loopback: "+
			"set GATEWAY_LISTEN=0.0.0.0:8090", name)
	}
	return err
}

// address returns where the agent at the other end of a connection finds this very replica.
func (g *gateway) address(toAgent net.Conn) string {
	if g.Advertise != "" {
		return strings.TrimRight(g.Advertise, "/")
	}
	ip := g.listening.IP
	if ip.IsUnspecified() {
		ip = toAgent.LocalAddr().(*net.TCPAddr).IP
	}
	return "http://" + net.JoinHostPort(ip.String(), strconv.Itoa(g.listening.Port))
}
