package pb

// Text returns the brief as it opens a system message. A Message with AfterBrief set follows it.
func (b *Brief) Text() string {
	text := "PostgreSQL schema:\n" + b.GetSchema() + "\n"
	if b.GetRules() != "" {
		text += "Rules:\n" + b.GetRules() + "\n"
	}
	return text + "\n"
}
