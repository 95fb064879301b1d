package researcher

import (
	"strconv"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/search"
	"github.com/masbench/masbench/proto/pb"
)

// Docs is the source that searches the index which the run's brief names.
const Docs = "docs"

// Options are a run's choices. Keys and addresses are not among them: those are the worker's settings.
type Options struct {
	// Source is Docs, search.Tavily or search.SearXNG.
	Source string
	// DocsBase goes before the path of a page in the index, to make its address.
	DocsBase       string
	Results, Steps int
	// Temperature is nil to send none.
	Temperature *float64
}

// Design returns the researcher as a run records it.
func (o Options) Design() *agent.Design {
	options := map[string]string{
		"source": o.Source, "docs": o.DocsBase, "results": strconv.Itoa(o.Results), "steps": strconv.Itoa(o.Steps),
	}
	if o.Temperature != nil {
		options["temperature"] = strconv.FormatFloat(*o.Temperature, 'g', -1, 64)
	}
	return &agent.Design{Name: pb.KindResearch, Roles: []*agent.Role{Role}, Options: options}
}

func optionsOf(variant *pb.Variant) Options {
	options := variant.GetOptions()
	o := Options{Source: options["source"], DocsBase: options["docs"]}
	o.Results, _ = strconv.Atoi(options["results"]) // Design wrote them.
	o.Steps, _ = strconv.Atoi(options["steps"])
	if temperature, err := strconv.ParseFloat(options["temperature"], 64); err == nil {
		o.Temperature = &temperature
	}
	return o
}

const (
	// timePerCall lets a model on a CPU write a long report.
	timePerCall = 15 * time.Minute
	// framingBytes allows for a prompt's instructions, question, reply to a clarification and journal.
	framingBytes = 200 << 10
)

// Limits returns a budget in which the steps are the limit that binds.
func (o Options) Limits(maxOutputTokens int32) *pb.Limits {
	limits := pb.DefaultLimits()
	// Beside the steps there are the clarification, a report's second try, and replies that are sent back.
	limits.MaxCalls, limits.MaxOutputTokens, limits.MaxAttempts = int32(o.Steps)+2+maxBadReplies, maxOutputTokens, 1
	calls := int64(limits.GetMaxCalls())
	limits.MaxTokens = calls * agent.ReserveTokens(limits, evidenceBytes+framingBytes, 2*maxOutputTokens)
	limits.MaxWorkingNanos = calls * int64(timePerCall)
	return limits
}

// WebSources says, for each web source, why settings do not allow its use, or "" if they do.
func WebSources(setting func(names ...string) string) map[string]string {
	problems := map[string]string{}
	for _, name := range []string{search.Tavily, search.SearXNG} {
		problems[name] = ""
		if _, err := search.Web(name, setting); err != nil {
			problems[name] = err.Error()
		}
	}
	return problems
}

func hello(env *service.Env) map[string]string { return WebSources(env.Setting) }
