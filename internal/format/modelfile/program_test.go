package modelfile

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestADamagedProgramIsRefused(t *testing.T) {
	file, err := os.ReadFile("testdata/v1-integer.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{`"precision": "int64"`, `"precision": "int32"`, "values of 64 bits"},
		{`"precision": "int64"`, `"precision": "float64"`, "go with one layer"},
		{`[-5, 0, 70000]`, `[0, -5]`, "does not rise"},
		{`[-5, 0, 70000]`, `[]`, "is empty"},
		{`70000`, `2147483648`, "whole number"},
		{`70000`, `0.5`, "whole number"},
		{`"high": 300`, `"high": -6`, "empty or beyond"},
		{`[2, 3]`, `[2, 4]`, "come before"},
		{`[2, 3]`, `[2]`, "needs 2"},
		{`"do": "load"`, `"do": "load", "number": 1`, "from 0 to 0"},
		{`"do": "load"`, `"do": "divide"`, "unknown operation"},
		{`"value": 7`, `"value": 4`, "of 32 bits"},
		{`"1/3"`, `"0"`, "above 0"},
	} {
		_, err := Read(strings.NewReader(strings.Replace(string(file), c[0], c[1], 1)))
		if !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}
