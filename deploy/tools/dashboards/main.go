// Dashboards writes Grafana's dashboards into the folder that it is given. `make dashboards` runs it.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// board is a dashboard in the classic schema, which Grafana 12 provisions from files.
type board = dashboard.DashboardBuilder //nolint:staticcheck // Its successor needs a later Grafana.

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: dashboards FOLDER")
	}
	for name, b := range map[string]*board{"experiment": experiment(), "operations": operations()} {
		if err := write(filepath.Join(os.Args[1], name+".json"), b.Uid("masbench-"+name)); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func write(path string, b *board) error {
	built, err := b.Build()
	if err != nil {
		return err
	}
	for i, item := range built.Panels {
		item.Panel.Id = new(uint32(i + 1))
	}
	built.Links[0].Placement = nil // The default would hide it in a menu.
	text, err := json.MarshalIndent(built, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

func newBoard(title string, panels ...cog.Builder[dashboard.Panel]) *board {
	tags := []string{"masbench"}
	b := dashboard.NewDashboardBuilder(title) //nolint:staticcheck // See board.
	b.Tags(tags).Readonly().Refresh("10s").Time("now-1h", "now")
	b.Link(dashboard.NewDashboardLinkBuilder("masbench").Type(dashboard.DashboardLinkTypeDashboards).Tags(tags))
	for _, panel := range panels {
		b.WithPanel(panel)
	}
	return b
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).
		Placement(common.LegendPlacementBottom)
}

func tooltip() *common.VizTooltipOptionsBuilder {
	return common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderNone)
}

func lastValue() *common.ReduceDataOptionsBuilder {
	return common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})
}
