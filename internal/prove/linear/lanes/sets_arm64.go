//go:build arm64 && !noasm

package lanes

func supported() []routines { return []routines{neon, plainGo} }
