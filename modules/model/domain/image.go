package domain

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // read, and sent as PNG: not every server takes it
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // likewise

	"github.com/lintel/lintel/contracts/protocol"
)

// The first two are Anthropic's limits for a request with many images, which are the tightest.
const (
	maxImageSide   = 2000
	maxImageBytes  = 3_750_000 // 5 MB in base64
	maxImagePixels = 70_000_000
)

// FitImage returns an image as a PNG or a JPEG that every provider takes. The same input always
// gives the same bytes, which a prompt cache needs.
func FitImage(in protocol.Image) (protocol.Image, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(in.Data))
	if err != nil {
		return in, fmt.Errorf("it is not a PNG, JPEG, GIF or WebP image: %w", err)
	}
	if pixels := int64(size.Width) * int64(size.Height); pixels == 0 || pixels > maxImagePixels {
		return in, fmt.Errorf("it has %d by %d pixels, and the limit is %d million", size.Width, size.Height, maxImagePixels/1_000_000)
	}
	// Even a small image is decoded: a damaged one would make the provider refuse every later request.
	picture, format, err := image.Decode(bytes.NewReader(in.Data))
	if err != nil {
		return in, fmt.Errorf("it is damaged: %w", err)
	}
	if (format == "png" || format == "jpeg") && max(size.Width, size.Height) <= maxImageSide && len(in.Data) <= maxImageBytes {
		return protocol.Image{MediaType: "image/" + format, Data: in.Data}, nil
	}
	picture = shrink(picture)
	var out bytes.Buffer
	if format != "jpeg" && png.Encode(&out, picture) == nil && out.Len() <= maxImageBytes {
		return protocol.Image{MediaType: "image/png", Data: out.Bytes()}, nil
	}
	opaque := image.NewRGBA(picture.Bounds())
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, picture, opaque.Rect.Min, draw.Over)
	for quality := 85; ; quality -= 25 {
		out.Reset()
		if err := jpeg.Encode(&out, opaque, &jpeg.Options{Quality: quality}); err != nil || out.Len() <= maxImageBytes {
			return protocol.Image{MediaType: "image/jpeg", Data: out.Bytes()}, err
		}
	}
}

// shrink at most halves at each step, so that the cheap interpolator still reads every pixel and small text stays legible.
func shrink(picture image.Image) image.Image {
	for {
		from := picture.Bounds()
		side := max(from.Dx(), from.Dy())
		if side <= maxImageSide {
			return picture
		}
		next := max(side/2, maxImageSide)
		smaller := image.NewRGBA(image.Rect(0, 0, max(1, from.Dx()*next/side), max(1, from.Dy()*next/side)))
		draw.ApproxBiLinear.Scale(smaller, smaller.Rect, picture, from, draw.Src, nil)
		picture = smaller
	}
}
