package analysis

import (
	"fmt"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// Sample is what some statistics rest on. A cluster is a conversation, or a task that is in none.
type Sample struct{ Tasks, Clusters int }

func sampleOf(tasks []TaskScore) Sample { return Sample{len(tasks), len(scores(tasks, finalRight))} }

// Sample returns what the run's statistics rest on.
func (c Coverage) Sample() Sample { return Sample{c.Tasks, c.Clusters} }

// Unit names a cluster for a reader: "conversation" if some cluster has several tasks, and otherwise "task".
func (s Sample) Unit() string {
	if s.Clusters < s.Tasks {
		return "conversation"
	}
	return "task"
}

// String writes "9 tasks", or "9 tasks in 4 conversations".
func (s Sample) String() string { return s.phrase(textfmt.Plural, "task") }

// phrase counts the tasks with a function such as figure.Opening, or in digits with their conversations.
func (s Sample) phrase(count func(int, string) string, noun string) string {
	if s.Clusters < s.Tasks {
		return textfmt.Plural(s.Tasks, noun) + " in " + textfmt.Plural(s.Clusters, s.Unit())
	}
	return count(s.Tasks, noun)
}

// Notes says that conversations are the unit, if any has several tasks.
func (s Sample) Notes() []string {
	if s.Clusters == s.Tasks {
		return nil
	}
	return []string{fmt.Sprintf("The questions of a conversation tend to go right or wrong together, so it counts once "+
		"in every rate, interval and test, as does a task that stands alone. So %s make %s.",
		textfmt.Plural(s.Tasks, "task"), textfmt.Plural(s.Clusters, "such cluster"))}
}

// clustersOf returns, for each task, the index of one task of its conversation, which is the same for them all.
func clustersOf(tasks []*pb.Task) []int32 {
	clusters, byID := make([]int32, len(tasks)), make(map[string]int32, len(tasks))
	for i, task := range tasks {
		if task.GetConversationId() == "" {
			clusters[i], byID[task.GetId()] = int32(i), int32(i)
		}
	}
	for i, task := range tasks {
		if id := task.GetConversationId(); id != "" {
			if _, known := byID[id]; !known {
				byID[id] = int32(i)
			}
			clusters[i] = byID[id]
		}
	}
	return clusters
}

// shareClusters gives two runs' scores of the same tasks the same clusters: tasks that either run has in one
// conversation are in one.
func shareClusters(a, b []TaskScore) {
	parent := make([]int32, len(a))
	for i := range parent {
		parent[i] = int32(i)
	}
	root := func(i int32) int32 {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	for _, side := range [][]TaskScore{a, b} {
		first := map[int32]int32{}
		for i, task := range side {
			if other, seen := first[task.cluster]; seen {
				parent[root(int32(i))] = root(other)
			} else {
				first[task.cluster] = int32(i)
			}
		}
	}
	for i := range a {
		a[i].cluster = root(int32(i))
		b[i].cluster = a[i].cluster
	}
}

// scores returns each cluster's score, in the order of their first tasks. count says how many trials of a task score.
func scores(tasks []TaskScore, count func(TaskScore) int32) []stats.Score {
	places, clusters := clusterPlaces(tasks)
	all := make([]stats.Score, clusters)
	for _, task := range tasks {
		score := &all[places[task.cluster]-1]
		score.Right, score.Trials = score.Right+int(count(task)), score.Trials+int(task.Trials)
	}
	return all
}

// clusterPlaces numbers the tasks' clusters from 1, in the order of their first tasks.
func clusterPlaces(tasks []TaskScore) (places []int32, clusters int32) {
	var highest int32
	for _, task := range tasks {
		highest = max(highest, task.cluster)
	}
	places = make([]int32, highest+1)
	for _, task := range tasks {
		if places[task.cluster] == 0 {
			clusters++
			places[task.cluster] = clusters
		}
	}
	return places, clusters
}

// passK returns the chance that k trials of a task are all right. Each cluster weighs the same.
func passK(tasks []TaskScore, k int) float64 {
	places, clusters := clusterPlaces(tasks)
	members := make([][]stats.Score, clusters)
	for _, task := range tasks {
		at := places[task.cluster] - 1
		members[at] = append(members[at], stats.Score{Right: int(task.Final), Trials: int(task.Trials)})
	}
	var sum float64
	for _, cluster := range members {
		sum += stats.PassK(cluster, k)
	}
	return sum / float64(clusters)
}

// RateOn returns the variant's final success on some compared tasks, given by their indexes.
func (v *Variant) RateOn(indexes []int) float64 {
	tasks := make([]TaskScore, len(indexes))
	for i, index := range indexes {
		tasks[i] = v.ByTask[index]
	}
	return stats.Rate(scores(tasks, finalRight)).Value
}
