package main

import (
	"context"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/usererr"
)

type demoFlags struct {
	Listen    string        `default:"127.0.0.1:8089" placeholder:"ADDR" help:"demo-model's address (default ${default})."`
	Advertise string        `placeholder:"URL" help:"The base URL at which workers on other machines reach demo-model."`
	Latency   time.Duration `placeholder:"1s" help:"How long demo-model takes over each reply."`
}

type serveCmd struct {
	Services      []string   `arg:"" name:"service" help:"Services to run, or all."`
	Slots         smallCount `placeholder:"256" help:"Steps that each service works on at once (or WORKER_SLOTS)."`
	MetricsListen string     `placeholder:"ADDR" help:"Serve /metrics and /healthz here (or METRICS_LISTEN)."`
	outsideFlag
	demoFlags
}

func (c *serveCmd) Run(ctx context.Context, a *app) error {
	if c.Latency < 0 {
		return usererr.New("--latency must not be negative")
	}
	log, err := a.newLogger(true)
	if err == nil {
		err = a.connect(c.with(experiment.Config{Log: log}))
	}
	if err != nil {
		return err
	}
	return a.client.Serve(ctx, c.Services, experiment.ServeOptions{
		Slots: int(c.Slots), MetricsListen: c.MetricsListen,
		DemoListen: c.Listen, DemoAdvertise: c.Advertise, DemoLatency: c.Latency,
	})
}
