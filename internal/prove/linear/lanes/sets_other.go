//go:build !(amd64 || arm64) || noasm

package lanes

func supported() []routines { return []routines{plainGo} }
