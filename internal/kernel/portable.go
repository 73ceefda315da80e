package kernel

func product[T Float](c, a, b *Matrix[T], f *Fusion[T]) { productGo(c, a, b, f) }

func transpose[T Float](dst, src *Matrix[T]) { transposeGo(dst, src) }
