// This program compares one attempt with three on the sales suite. With no model named, the demo's script answers.
package main

import (
	"context"
	"log"
	"os"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services"
)

func main() {
	if err := compare(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context) error {
	client, err := experiment.New(experiment.Config{Services: services.Builtin()})
	if err != nil {
		return err
	}
	defer client.Close()
	analysis, err := client.Run(ctx, experiment.Spec{Suite: "sales", Variants: []experiment.Variant{
		{Name: "once", Design: "mas", Limits: &pb.Limits{MaxAttempts: 1}},
		{Name: "thrice", Design: "mas", Limits: &pb.Limits{MaxAttempts: 3}},
	}})
	if err != nil {
		return err
	}
	return analysis.Terminal(os.Stdout, false)
}
