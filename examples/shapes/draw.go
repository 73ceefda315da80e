package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// side is a picture's width and height, in pixels.
const side = 16

// A shape tells whether a point lies in it. Its area is 1 and its centre is the origin,
// so that neither the amount of ink nor its place gives the class away.
type shape func(x, y float64) bool

func circle(x, y float64) bool { return math.Pi*(x*x+y*y) <= 1 }

// triangle is equilateral, and points up.
func triangle(x, y float64) bool {
	inner := 1 / math.Sqrt(math.Sqrt(27)) // the radius of its inscribed circle
	return y <= inner && math.Sqrt(3)*math.Abs(x)-y <= 2*inner
}

// drawSet writes so many pictures of each shape, of various sizes, into a folder for each.
func drawSet(folder string, count int, reach float64, random *rand.Rand) error {
	for class, inside := range []shape{circle, triangle} {
		into := filepath.Join(folder, []string{"circle", "triangle"}[class])
		if err := os.MkdirAll(into, 0o755); err != nil {
			return err
		}
		place := func() float64 { return side/2 + reach*(2*random.Float64()-1) }
		encoder := png.Encoder{CompressionLevel: png.NoCompression, BufferPool: &oneBuffer{}}
		for i := range count {
			var file bytes.Buffer
			if err := encoder.Encode(&file, draw(inside, place(), place(), 4.5+2*random.Float64())); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(into, fmt.Sprintf("%04d.png", i)), file.Bytes(), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

// oneBuffer spares the encoder a megabyte of set-up for each picture.
type oneBuffer struct{ kept *png.EncoderBuffer }

func (b *oneBuffer) Get() *png.EncoderBuffer     { return b.kept }
func (b *oneBuffer) Put(kept *png.EncoderBuffer) { b.kept = kept }

// draw paints a shape white on black, with smooth edges.
func draw(inside shape, centreX, centreY, size float64) image.Image {
	const fine = 3 // samples across a pixel
	picture := image.NewGray(image.Rect(0, 0, side, side))
	for y := range side * fine {
		for x := range side * fine {
			if inside(((float64(x)+0.5)/fine-centreX)/size, ((float64(y)+0.5)/fine-centreY)/size) {
				picture.Pix[y/fine*side+x/fine] += 255 / (fine * fine)
			}
		}
	}
	return picture
}
