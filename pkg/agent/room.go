package agent

// CallsLeft returns how many more calls the trial's budget has room for, if each prompt holds the brief and so many
// bytes more. Each is taken to spend its whole reserve, and to last as long as those before it did on average.
func (t *Turn) CallsLeft(promptBytes int) int {
	t.Board.ReadBudget = true
	timeLeft, _ := t.TimeLeft()
	limits, spending := t.Limits(), t.Board.GetSpending()
	each := ReserveTokens(limits, len(t.briefText)+promptBytes, limits.GetMaxOutputTokens())
	calls := int64(spending.GetCalls())
	left := min(int64(limits.GetMaxCalls())-calls, (limits.GetMaxTokens()-t.spentTokens())/each)
	if calls > 0 {
		left = min(left, int64(timeLeft)/max(1, spending.GetWorkingNanos()/calls))
	}
	return int(max(0, left))
}
