package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/search"
	"github.com/masbench/masbench/pkg/search/docs"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/demomodel"
	"github.com/masbench/masbench/services/roles/researcher"
)

type researchCmd struct {
	Question []string `arg:"" optional:"" help:"The question. Without one, you are asked for it."`
	Docs     string   `placeholder:"DIR" help:"Search this folder of Markdown, text and HTML, which needs no search key."`
	Search   string   `enum:",tavily,searxng" default:"" placeholder:"tavily|searxng" help:"${search}"`
	Out      string   `placeholder:"DIR" help:"The report's folder (or REPORTS_DIRECTORY; default reports)."`
	stateFlag
	modelFlags `group:"Model"`
}

func (c *researchCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State, Endpoint: c.Endpoint}); err != nil {
		return err
	}
	plan, err := c.plan(ctx, a)
	if err != nil {
		return err
	}
	dir := cmp.Or(c.Out, a.reportsDir())
	if err := checkReportsDir(dir); err != nil {
		return err
	}
	run, err := a.client.Submit(ctx, plan)
	if err != nil {
		return err
	}
	return a.followResearch(ctx, run, dir)
}

func (c *researchCmd) plan(ctx context.Context, a *app) (_ *experiment.Plan, err error) {
	var r experiment.Research
	if r.Spec, err = c.spec(a, experiment.BackendLive); err != nil {
		return nil, err
	}
	var options researcher.Options
	if options, r.Limits, err = a.researchSettings(); err != nil {
		return nil, err
	}
	demo := r.Backend == experiment.BackendDemo
	if r.Docs, err = c.chooseSource(ctx, a, demo, &options); err != nil {
		return nil, err
	}
	r.Design, r.Source, r.Interactive = options.Design(), options.Source, a.interactive()
	if r.Text = strings.Join(c.Question, " "); demo {
		r.Text = demomodel.ResearchQuestion(r.Text)
		a.say("note: the demo is scripted, and has one question: %s", r.Text)
	} else if len(c.Question) == 0 {
		if r.Text, err = a.readLine(ctx, "Your question: "); err != nil {
			return nil, err
		}
	}
	if r.Docs != nil {
		a.say("Searching %s.", textfmt.Plural(r.Docs.Pages(), "page"))
	}
	return a.client.PlanResearch(r)
}

func (a *app) researchSettings() (o researcher.Options, _ *pb.Limits, _ error) {
	var outputTokens int
	for _, setting := range []struct {
		name                  string
		into                  *int
		fallback, least, most int
	}{
		{"MAX_SEARCH_RESULTS", &o.Results, 10, 1, search.MaxResults},
		// One step searches and one reports.
		{"MAX_EXECUTION_STEPS", &o.Steps, 6, 2, 30},
		{"MAX_TOKENS", &outputTokens, 8000, 100, 64_000},
	} {
		text := cmp.Or(strings.TrimSpace(a.settings.Get(setting.name)), strconv.Itoa(setting.fallback))
		n, err := strconv.Atoi(text)
		if err != nil || n < setting.least || n > setting.most {
			return o, nil, usererr.New("%s must be a whole number from %d to %d, not %q",
				a.settings.Origin(setting.name), setting.least, setting.most, text)
		}
		*setting.into = n
	}
	text := cmp.Or(strings.TrimSpace(a.settings.Get("TEMPERATURE")), "0.4")
	temperature, err := config.ParseTemperature(text)
	if err != nil {
		return o, nil, usererr.New("%s %v, not %q", a.settings.Origin("TEMPERATURE"), err, text)
	}
	o.Temperature = temperature
	return o, o.Limits(int32(outputTokens)), nil
}

// chooseSource reads the folder or picks a web source. On a stack only the researcher knows which of those it has.
func (c *researchCmd) chooseSource(
	ctx context.Context, a *app, demo bool, options *researcher.Options,
) (folder *docs.Folder, err error) {
	switch {
	case demo && c.Docs+c.Search != "":
		return nil, usererr.New("the demo's script searches its own pages: drop --backend demo to use --docs or --search")
	case c.Docs != "" && c.Search != "":
		return nil, usererr.New("--docs and --search each name the source: give one of them")
	case demo:
		options.Source, options.DocsBase = researcher.Docs, "demo:"
		return docs.Read(demomodel.Pages(), "the demo")
	case c.Docs != "":
		base := url.URL{Scheme: "file", Path: "/" + strings.Trim(filepath.ToSlash(experiment.Absolute(c.Docs)), "/") + "/"}
		options.Source, options.DocsBase = researcher.Docs, base.String()
		if folder, err = readDocs(c.Docs); err != nil {
			return nil, fmt.Errorf("--docs: %w", err)
		}
		for _, skipped := range folder.Skipped[:min(len(folder.Skipped), 10)] {
			a.say("warning: left out %s", skipped)
		}
		if more := len(folder.Skipped) - 10; more > 0 {
			a.say("warning: left out %d more", more)
		}
		return folder, nil
	}
	problems, where := researcher.WebSources(a.settings.Get), ""
	if a.client.OnStack() {
		where = " for the researcher service (see the stack's .env)"
		if problems, err = a.client.ServiceSettings(ctx, researcher.Role.Name); err != nil {
			return nil, err
		}
	}
	options.Source, err = c.webSource(problems, where)
	return nil, err
}

// readDocs follows no link out of the folder, since what it reads is sent to the model.
func readDocs(dir string) (*docs.Folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, sheet.FileError(dir, err)
	}
	defer root.Close()
	return docs.Read(root.FS(), dir)
}

// webSource returns the source that was typed, or else the first that has no problem.
func (c *researchCmd) webSource(problems map[string]string, where string) (string, error) {
	var why []string
	for _, name := range []string{search.Tavily, search.SearXNG} {
		if c.Search != "" && c.Search != name {
			continue
		}
		if problems[name] == "" {
			return name, nil
		}
		why = append(why, problems[name])
	}
	return "", usererr.New("there is nowhere to search: %s%s; or give --docs DIR, which needs no search key",
		strings.Join(why, " and "), where)
}
