package adapters

import (
	"cmp"
	"compress/gzip"
	"embed"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"net/http"
	"path"
	"strings"
)

// bundle is built from ../page; see ../check.
//
//go:embed bundle
var bundle embed.FS

// mediaTypes does not ask the system, whose answer for a script may be one that browsers refuse to run.
var mediaTypes = map[string]string{
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".css":         "text/css; charset=utf-8",
	".txt":         "text/plain; charset=utf-8",
	".webmanifest": "application/manifest+json",
}

var iconSizes = map[string]int{"icon-192.png": 192, "icon-512.png": 512}

// serveFile needs no secret: the files are the same for everyone. A failed write means that the browser has left.
func serveFile(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	if size, ok := iconSizes[name]; ok {
		w.Header().Set("Content-Type", "image/png")
		_ = png.Encode(w, icon(size))
		return
	}
	data, err := bundle.ReadFile("bundle/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mediaTypes[path.Ext(name)])
	var out io.Writer = w
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		defer packer.Close()
		out = packer
	}
	_, _ = out.Write(data)
}

// icon is a lintel on two posts, inside the circle that a phone may cut it to.
func icon(size int) image.Image {
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{color.RGBA{0x1f, 0x5f, 0x5b, 0xff}, color.White})
	unit := size / 32
	for _, stone := range []image.Rectangle{image.Rect(7, 9, 25, 13), image.Rect(9, 14, 13, 24), image.Rect(19, 14, 23, 24)} {
		draw.Draw(picture, image.Rectangle{stone.Min.Mul(unit), stone.Max.Mul(unit)}, image.White, image.Point{}, draw.Src)
	}
	return picture
}
