// Package picture turns PNG, JPEG and IDX files into rows of numbers. docs/pictures.md has the rules.
package picture

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"io"
	"os"

	"github.com/slant-nn/slant/internal/model"
)

const (
	maxPixels = 1 << 20
	maxBytes  = 64 << 20 // of a file: eight times what the most pixels take unpacked
	white     = 0xffff
)

// Found says what a picture held that its row does not.
type Found struct{ Colour, Transparency bool }

// Read fills row with a picture's planes, each line by line from the top left, from 0 for black to 1 for white.
// The picture must have the shape's height and width. An error names the file.
func Read(path string, shape model.Picture, row []float64) (found Found, err error) {
	err = withFile(path, func(file io.Reader, size image.Point) error {
		if size.X != shape.Width || size.Y != shape.Height {
			return fmt.Errorf("it is %d×%d pixels, and the model takes %d×%d: resize it", size.X, size.Y, shape.Width, shape.Height)
		}
		decoded, _, err := image.Decode(file)
		if err != nil {
			return damaged(err)
		}
		found = flatten(decoded, shape, row)
		return nil
	})
	return found, err
}

// withFile calls use, with the file at its start, once its header shows a picture within the limits.
func withFile(path string, use func(file io.Reader, size image.Point) error) error {
	switch info, err := os.Stat(path); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: it is not an ordinary file", path)
	case info.Size() > maxBytes:
		return fmt.Errorf("%s: it is larger than the limit of %d MiB", path, maxBytes>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	header, _, err := image.DecodeConfig(file)
	switch {
	case err != nil:
		err = damaged(err)
	case header.Width < 1 || header.Height < 1 || header.Width > maxPixels/header.Height:
		err = fmt.Errorf("it is %d×%d pixels, and a picture may have from 1 to %d in all: resize it", header.Width, header.Height, maxPixels)
	default:
		err = use(bufio.NewReader(io.NewSectionReader(file, 0, maxBytes)), image.Pt(header.Width, header.Height))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func damaged(err error) error {
	if errors.Is(err, image.ErrFormat) {
		return errors.New("it is not a PNG or JPEG picture: convert it, or move it away")
	}
	return fmt.Errorf("the picture cannot be read: %w", err)
}

// flatten lays the picture on white, and for one channel takes its luma.
func flatten(decoded image.Image, shape model.Picture, row []float64) (found Found) {
	pixels, corner := shape.Height*shape.Width, decoded.Bounds().Min
	for i := range pixels {
		r, g, b, alpha := decoded.At(corner.X+i%shape.Width, corner.Y+i/shape.Width).RGBA()
		r, g, b = r+white-alpha, g+white-alpha, b+white-alpha
		found.Colour, found.Transparency = found.Colour || r != g || g != b, found.Transparency || alpha != white
		if shape.Channels == 1 {
			luma, _, _, _ := color.Gray16Model.Convert(color.RGBA64{uint16(r), uint16(g), uint16(b), white}).RGBA()
			row[i] = float64(luma) / white
		} else {
			row[i], row[pixels+i], row[2*pixels+i] = float64(r)/white, float64(g)/white, float64(b)/white
		}
	}
	return found
}
