package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate ./internal/compute/kernel", name)
		}
	}
}

func TestWordsAreWhatTheirCommentsSay(t *testing.T) {
	for _, name := range []string{"../neon_arm64.s", "../" + lanesFolder + "neon_arm64.s"} {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		words := regexp.MustCompile(`WORD +\$0x(\w+) // (.*)`).FindAllStringSubmatch(string(text), -1)
		if len(words) == 0 || len(words) != bytes.Count(text, []byte("WORD")) {
			t.Fatalf("%s has %d words with comments", name, len(words))
		}
		for _, w := range words {
			word, _ := strconv.ParseUint(w[1], 16, 32)
			decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(word)))
			got := arm64asm.GNUSyntax(decoded)
			if err != nil || strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(w[2], " ", "") {
				t.Fatalf("%s is %s (%v)", w[0], got, err)
			}
		}
	}
}
