package pb

import (
	"slices"
	"strings"
)

// CutOff reports whether the finish reason says that the reply stopped at a limit on its length.
func (e *Exchange) CutOff() bool {
	return slices.Contains([]string{"length", "max_tokens", "model_length"}, strings.ToLower(e.GetFinishReason()))
}
