//go:build linux

package main

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"runtime/debug"

	"github.com/masbench/masbench/deploy/bench/mock"
)

// model is the mock's process.
type model struct {
	root string
	pid  int
	stop func()
}

func startModel(ctx context.Context) (*model, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	ctx, cancel := context.WithCancel(ctx)
	cmd := selfCommand(ctx, roleMock)
	cmd.ExtraFiles = []*os.File{socket}
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	return &model{root: "http://" + listener.Addr().String(), pid: cmd.Process.Pid, stop: func() {
		cancel()
		_ = cmd.Wait() // it was told to stop
	}}, nil
}

// serveMock answers on the socket that startModel passes to it.
func serveMock(ctx context.Context) error {
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		return err
	}
	debug.SetGCPercent(800) // it shares the processors with what is measured
	failed := make(chan error, 1)
	go func() { failed <- http.Serve(listener, mock.Handler()) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// takeTraffic returns what the mock has counted, and sets it to zero.
func (m *model) takeTraffic() (traffic mock.Traffic, err error) {
	response, err := http.Post(m.root+mock.TrafficPath, "", nil)
	if err != nil {
		return traffic, err
	}
	defer response.Body.Close()
	return traffic, json.NewDecoder(response.Body).Decode(&traffic)
}
