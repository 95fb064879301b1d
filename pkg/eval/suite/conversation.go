package suite

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// The limits on what a follow-up is told of its conversation.
const (
	// mostEarlier is how many of the latest questions it is told.
	mostEarlier = 20
	// MostEarlierBytes is the length at which each question, and each answer, is cut.
	MostEarlierBytes = 4 << 10
)

// Continue returns a copy of a conversation that ends with a task's question, within the limits. Its answer is empty.
func Continue(conversation []*pb.EarlierQuestion, task *pb.Task) []*pb.EarlierQuestion {
	kept := slices.Clone(conversation[max(0, len(conversation)+1-mostEarlier):])
	return append(kept, &pb.EarlierQuestion{Question: textfmt.ClipBytes(task.Clarified(), MostEarlierBytes, "…")})
}

// Earlier returns the task of each question in t.Conversation, whether or not the suite has kept it.
func (t Task) Earlier() []Task {
	var tasks []Task
	for parent := t.parent; parent != nil && len(tasks) < mostEarlier; parent = parent.parent {
		tasks = append(tasks, *parent)
	}
	slices.Reverse(tasks)
	return tasks
}

// resolveFollows respells each follows as its task's id, and gives a follow-up that names no database its parent's.
// One that names no single task, or closes a circle, is a fault and is cleared.
func (s *suiteReader) resolveFollows() {
	given := map[string]int{}
	for _, task := range s.Tasks {
		given[task.givenID]++
	}
	for _, task := range s.Tasks {
		id := task.Follows
		if task.Follows = ""; id == "" {
			continue
		}
		switch at, found := s.lookUp(id); {
		case !found && s.faultyIDs[id]:
		case !found && len(s.Tasks) < s.numbered: // A list of the tasks would lack the faulty ones.
			s.faults.Add(usererr.New("%s: follows: suite %s has no task %s", task.Place, s.Name, sheet.Quote(id)))
		case !found:
			s.faults.Add(usererr.New("%s: follows: %w", task.Place, s.noTask(id)))
		case s.Tasks[at].givenID != "" && given[s.Tasks[at].givenID] > 1 && s.Tasks[at].givenID == s.Tasks[at].Id:
			s.faults.Add(usererr.New("%s: follows %s, but several tasks have that id; give each its own",
				task.Place, sheet.Quote(id)))
		default:
			task.Follows = s.Tasks[at].Id
		}
	}
	s.parentsFirst(func(task, parent *Task) { task.DB = cmp.Or(task.DB, parent.DB) }, func(task *Task) {
		s.faults.Add(usererr.New("%s: follows %s, which leads back to this task; a conversation needs a first question",
			task.Place, sheet.Quote(task.Follows)))
		task.Follows = ""
	})
}

// checkConversations adds a fault for each follow-up that is on another database than its parent.
func (s *suiteReader) checkConversations() {
	s.parentsFirst(func(task, parent *Task) {
		if task.DB != parent.DB {
			s.faults.Add(usererr.New("%s: follows %s, which is on another database (%s, not %s)",
				task.Place, sheet.Quote(parent.Id), sheet.Quote(parent.DB), sheet.Quote(task.DB)))
			task.Follows = ""
		}
	}, nil)
}

// linkConversations gives each follow-up its ConversationId and the questions of its Conversation, as they are worded
// now. The answers are left for the planner.
func (s *Suite) linkConversations() {
	s.parentsFirst(func(task, parent *Task) {
		task.parent = new(*parent) // A copy, since Tasks may lose it.
		conversation := Continue(parent.Conversation, parent.Task)
		same := func(a, b *pb.EarlierQuestion) bool { return proto.Equal(a, b) }
		if task.Conversation != nil && !slices.EqualFunc(task.Conversation, conversation, same) {
			task.keepOriginal() // A review has reworded an earlier question.
		}
		task.Conversation, task.ConversationId = conversation, cmp.Or(parent.ConversationId, parent.Id)
	}, nil)
}

// parentsFirst visits each follow-up once, after its parent. If there may be circles, cut must clear the Follows of the
// task that it is given.
func (s *Suite) parentsFirst(visit func(task, parent *Task), cut func(*Task)) {
	const unseen, open, done = 0, 1, 2
	state := make([]byte, len(s.Tasks))
	var walk func(int)
	walk = func(i int) {
		task := &s.Tasks[i]
		if state[i] != unseen || task.Follows == "" {
			return
		}
		state[i] = open
		if at, found := s.lookUp(task.Follows); found && state[at] == open {
			cut(task)
		} else if found {
			walk(at)
			visit(task, &s.Tasks[at])
		}
		state[i] = done
	}
	for i := range s.Tasks {
		walk(i)
	}
}
