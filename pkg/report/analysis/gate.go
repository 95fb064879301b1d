package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// largeDrop is a fall in success that is a regression even where the tasks are too few for the test to show it.
	largeDrop = 0.2
	// epsilon keeps a rate that equals a bound from missing it through rounding.
	epsilon = 1e-9
)

// Threshold is the least final success that passes.
type Threshold struct {
	// Variant is a variant's name or variant@model. Empty stands for every variant.
	Variant string
	Rate    float64
}

// ParseThreshold reads 0.8, 80%, mas=0.8 or mas@model=80%.
func ParseThreshold(text string) (Threshold, error) {
	var threshold Threshold
	equals := strings.LastIndex(text, "=")
	if equals >= 0 {
		threshold.Variant = strings.TrimSpace(text[:equals])
	}
	number, percent := strings.CutSuffix(strings.TrimSpace(text[equals+1:]), "%")
	rate, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		rate /= 100
	}
	if inRange := rate >= 0 && rate <= 1; err != nil || !inRange || equals >= 0 && threshold.Variant == "" {
		return Threshold{}, usererr.New("--fail-under %q: give a share from 0 to 1, as in 0.8, 80%% or mas=0.8", text)
	}
	threshold.Rate = rate
	return threshold, nil
}

// Check fails when the threshold names something that the run does not have. It needs no trials.
func (t Threshold) Check(run *pb.Run) error {
	var names []string
	for _, variant := range run.GetVariants() {
		if t.specificity(IdentityOf(variant)) > 0 {
			return nil
		}
		names = append(names, variant.GetName())
	}
	return usererr.New("--fail-under names %q, and the run has %s", t.Variant, figure.List(names))
}

// specificity is 0 for a variant that the threshold does not cover, and otherwise greater the more closely it names it.
func (t Threshold) specificity(variant Identity) int {
	return slices.Index([]string{"", variant.BaseName, variant.BaseName + "@" + variant.Model}, t.Variant) + 1
}

// FailUnder says which variants' final success is under its threshold: the one that names it most closely.
// A partial run passes none, so trials that were left out neither help nor harm a variant.
func (a *Analysis) FailUnder(thresholds ...Threshold) error {
	if len(thresholds) == 0 {
		return nil
	}
	for _, threshold := range thresholds {
		// Not wrapped, so that the exit status is that of a missed gate and not of a usage error.
		if err := threshold.Check(a.Run); err != nil {
			return errors.New(err.Error())
		}
	}
	missed := a.missingData()
	if missed == "" {
		var misses []string
		for _, variant := range a.Variants {
			if miss := variant.miss(thresholds); miss != "" {
				misses = append(misses, miss)
			}
		}
		missed = strings.Join(misses, "; ")
	}
	if missed != "" {
		return errors.New("--fail-under: " + missed)
	}
	return nil
}

func (a *Analysis) missingData() string {
	if !a.Coverage.Partial {
		return ""
	}
	text := fmt.Sprintf("run %s is partial (%s), so it passes no gate", a.Run.GetId(), a.Coverage.progress())
	if a.Coverage.LeftOut > 0 {
		text += ". " + a.retryAdvice()
	}
	return text
}

// miss says how a variant falls short of its threshold, or returns "".
func (v *Variant) miss(thresholds []Threshold) string {
	threshold := slices.MaxFunc(thresholds, func(x, y Threshold) int {
		return cmp.Or(x.specificity(v.Identity)-y.specificity(v.Identity), cmp.Compare(x.Rate, y.Rate))
	})
	rate := v.Final.Rate.Value
	if threshold.specificity(v.Identity) == 0 || rate >= threshold.Rate-epsilon {
		return ""
	}
	return fmt.Sprintf("%s has %.4g%% final success, under %.6g%%",
		v.Name, math.Floor(rate*1e4+epsilon)/100, threshold.Rate*100)
}

// Regression says which variants got worse: significantly, or by 20 points or more. It also fails when missing
// data could hide that.
func (c *Comparison) Regression() error {
	problems := c.missingData()
	if len(problems) == 0 {
		for _, change := range c.Changes {
			if change.regressed() {
				problems = append(problems, change.fall())
			}
		}
	}
	if len(problems) > 0 {
		return errors.New("--fail-on-regression: " + strings.Join(problems, "; "))
	}
	return nil
}

func (p Pair) regressed() bool {
	return p.Difference.Value < 0 && p.Significant || p.Difference.Value <= -largeDrop+epsilon
}

func (c Change) fall() string {
	text := fmt.Sprintf("%s fell from %s to %s, a change of %s",
		c.Name, figure.Percent(c.Before), figure.Percent(c.After), c.evidence())
	if c.AdjustedP > stats.Alpha {
		text += ", which is not significant but too large to pass"
	}
	if c.DecidedByLimit {
		text += ", which a limit decided (" + c.a.limitsToRaise() + ")"
	}
	return text
}

func (c *Comparison) missingData() []string {
	if partial := cmp.Or(c.Before.missingData(), c.After.missingData()); partial != "" {
		return []string{partial}
	}
	var problems []string
	if c.Before.Run.GetScripted() != c.After.Run.GetScripted() {
		problems = append(problems, "one run is scripted and measures no model")
	}
	switch lost := slices.Concat(c.lostVariants, c.lostTasks); {
	case len(c.Changes) == 0:
		problems = append(problems, "the runs cannot be compared: "+c.nothingInCommon())
	case len(lost) > 0:
		problems = append(problems, fmt.Sprintf("run %s has no result for %s", c.After.Run.GetId(), figure.List(lost)))
	}
	return problems
}
