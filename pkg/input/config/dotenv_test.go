package config

import (
	"strings"
	"testing"

	"github.com/sirupsen/logrus"

	"github.com/masbench/masbench/pkg/input/usererr"
)

func TestDotenvValues(t *testing.T) {
	for line, want := range map[string]string{
		"A_API_KEY=p#w $ 5$ $1":                     "p#w $ 5$ $1",
		"export A_API_KEY = a b # one # two":        "a b",
		"A_API_KEY= # to do":                        "",
		"A_API_KEY: #a":                             "",
		`A_API_KEY='p$W$$ #\n\'x' # note`:           `p$W$$ #\n'x`,
		`A_API_KEY="p\$W #\"\n\\ \q $HOST"`:         "p$W #\"\n\\ \\q db",
		"A_API_KEY=\"a\r\nb\"":                      "a\nb",
		"B=1\nA_API_KEY=${B}$HOST/${C:-${B}}${B+x}": "1db/1x",
		"B=\nA_API_KEY=${B-x}${B:-y}${C:+z}":        "y",
		"HOST=loses\nA_API_KEY=${HOST:?}":           "db",
		"OTHER=pa$word\nA_API_KEY=1\nA_API_KEY=2":   "2",
		"A_API_KEY":                   "",
		`A_API_KEY="\$$HOST${C:+$C}"`: "$db",
	} {
		if got := mustLoad(t, "", "\ufeff# settings\r\n\r\n"+line, "HOST=db").Get("A_API_KEY"); got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestDotenvRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"A='x\ny'\nOPENAI_API_KEY=sk$HUSH": ".env, line 3: OPENAI_API_KEY has a $ before a variable " +
			"that is not set",
		`DATABASE_URL="postgres://u:a$hush@h/d"`:        "single quotes",
		"PW=a$$hush\nDATABASE_URL=postgres://u:${PW}@h": "line 1: PW has $$",
		"MINE=a${hush":         "has a ${",
		"LLM_MODEL=“hush”":     "curly quotes",
		"LLM_MODEL=${M:?hush}": "needs a variable",
		"\nA=\"hush\nB=1":      "line 2: the value's quote is never closed",
		"A='it's hush'":        "text follows",
		"my key=hush":          "line 1: expected NAME=value",
		"A=hush\n" + strings.Repeat("A=$A$A\n", 60):                    "limit of 1 MB",
		"A=" + strings.Repeat("${B:-", 100) + strings.Repeat("}", 100): "nest too deeply",
	} {
		_, err := load(t, "providers: {mine: {key_env: MINE}}", text)
		wantError(t, err, want)
	}
}

func TestDotenvLogsNothing(t *testing.T) {
	var log strings.Builder
	logrus.SetOutput(&log)
	if mustLoad(t, "", "OTHER=pa$hush"); log.Len() > 0 {
		t.Errorf("the library logged %q", log.String())
	}
}

func FuzzDotenv(f *testing.F) {
	f.Add("export A=\"${B:-${C+{x}}} $$ \\$\"\nA_API_KEY='a\nb' # c\nB: ${A?}")
	f.Fuzz(func(t *testing.T, text string) {
		s := &Settings{dotenv: layer{}}
		if err := s.readDotenv(".env", []byte(text)); err != nil &&
			(!usererr.Is(err) || !strings.HasPrefix(err.Error(), ".env, line ")) {
			t.Errorf("%q: %v", text, err)
		}
	})
}
