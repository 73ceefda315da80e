//go:build !amd64 || noasm

package lanes

func supported() []routines { return []routines{plainGo} }
