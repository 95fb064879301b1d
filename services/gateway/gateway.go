// Package gateway makes an outside agent a variant. It posts each trial to the agent or runs its command, and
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
	"github.com/masbench/masbench/pkg/database/pgwire"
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
	// commands holds the running programs of all agents, which share this machine.
	commands       *queue
	commandSecrets map[string]secrets
}

// Serve runs outside agents' trials until the process drains or ctx ends.
func Serve(ctx context.Context, runtime *worker.Runtime, settings outside.Settings) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return usererr.New("GATEWAY_LISTEN: %w", err)
	}
	g := &gateway{Settings: settings, listening: listener.Addr().(*net.TCPAddr), queues: map[string]*queue{}}
	g.sessions.byHash = map[tokenHash]*session{}
	g.commands, g.commandSecrets = newQueue(0), map[string]secrets{}
	g.commands.local = true
	for name, a := range g.Agents {
		if g.queues[name] = newQueue(a.Concurrency); a.Command != nil {
			g.commandSecrets[name] = secretsOfCommand(a.Command)
		}
	}
	server := &http.Server{
		Handler: g.routes(), ReadHeaderTimeout: time.Minute, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: largestHeader,
		ErrorLog: zap.NewStdLog(runtime.Log),
	}
	shared := shareListener(listener.(*net.TCPListener), &pgwire.Server{Login: g.login}, runtime.Log)
	go func() { _ = server.Serve(shared) }() // It ends only by Close.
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
	return g.addressFrom(toAgent.LocalAddr().(*net.TCPAddr).IP)
}

// localAddress returns where a program on this machine finds this replica.
func (g *gateway) localAddress() string { return g.addressFrom(net.IPv4(127, 0, 0, 1)) }

// addressFrom returns the listener's address, with ip in place of one that stands for every interface.
func (g *gateway) addressFrom(ip net.IP) string {
	if !g.listening.IP.IsUnspecified() {
		ip = g.listening.IP
	}
	return "http://" + net.JoinHostPort(ip.String(), strconv.Itoa(g.listening.Port))
}
