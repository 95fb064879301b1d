package page

// Style returns report.html's style sheet, which `masbench view` gives its own pages too.
func Style() string { return style }
