package experiment_test

import (
	"os"
	"slices"
	"testing"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/services"
)

func TestOneClientRunsPausesResumesAndReusesInSilence(t *testing.T) {
	t.Chdir(t.TempDir())
	printed, err := os.Create("printed.txt")
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr = printed, printed
	client, err := experiment.New(experiment.Config{Services: services.Builtin(), Settings: &config.Settings{}})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	ctx, spec := t.Context(), experiment.Spec{Variants: []experiment.Variant{{Design: "single"}}}

	spec.MaxTokens = 6000
	partial, err := client.Run(ctx, spec)
	if err == nil || partial == nil || !partial.Coverage.Partial {
		t.Fatalf("under a cap, got %v and %v", partial, err)
	}
	run, resumed, err := client.Resume(ctx, partial.Run.GetId(), experiment.Changes{Pace: experiment.Pace{MaxTokens: 1e6}})
	if err != nil || !resumed {
		t.Fatalf("resumed: %v, %v", resumed, err)
	}
	if status, err := run.Wait(ctx, nil); err != nil || status.Stored != 6 {
		t.Fatalf("got %+v and %v", status, err)
	}
	run.Close()

	spec.MaxTokens, spec.Reuse = 0, experiment.Latest
	spec.Variants = append(spec.Variants, experiment.Variant{Design: "mas"})
	analysis, err := client.Run(ctx, spec)
	if err != nil || len(analysis.Reused) != 1 || analysis.Reused[0].Trials != 6 {
		t.Fatalf("got %+v and %v", analysis, err)
	}
	runs, err := client.Runs(ctx)
	if want := []experiment.Score{
		{Variant: "single", Right: 5, Trials: 6}, {Variant: "mas", Right: 6, Trials: 6},
	}; err != nil || !slices.Equal(runs[0].Scores, want) {
		t.Errorf("got %+v and %v", runs, err)
	}
	if _, err := client.Plan(ctx, experiment.Spec{Variants: []experiment.Variant{{Design: "nobody"}}}); !usererr.Is(err) {
		t.Errorf("an unknown design gives %v", err)
	}
	client.Close()
	if text, _ := os.ReadFile(printed.Name()); len(text) > 0 {
		t.Errorf("the client printed %q", text)
	}
}
