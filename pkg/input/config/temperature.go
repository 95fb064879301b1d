package config

import (
	"errors"
	"strconv"
	"strings"
)

// ParseTemperature reads a number from 0 to 2, with a decimal point or comma. It returns nil for "none".
// Its error reads on from the setting's name.
func ParseTemperature(text string) (*float64, error) {
	if strings.EqualFold(text, "none") {
		return nil, nil
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if inRange := value >= 0 && value <= 2; err != nil || !inRange {
		return nil, errors.New("takes a number from 0 to 2, or none")
	}
	return &value, nil
}
