package emit

// In the C here, @ stands for the function's name and a _.

const cFlash = `#ifdef __AVR__ /* which would copy plain constants to RAM */
#include <avr/pgmspace.h>
#define @FLASH PROGMEM
#define @READ(type, size, entry) ((type)pgm_read_##size(&entry))
#else
#define @FLASH
#define @READ(type, size, entry) entry
#endif`

// cHelpers do what the standard leaves open, or what a Cortex-M0 would call its compiler's library for.
// Each comes after the one that it calls.
var cHelpers = [...]struct{ name, calls, text string }{
	{"right", "", `/* x / 2^n, rounded down. */
static inline int32_t @right(int32_t x, int32_t n) { return x < 0 ? ~(~x >> n) : x >> n; }`},

	{"signed32", "", `static inline int32_t @signed32(uint32_t x) { return x >> 31 ? ~(int32_t)~x : (int32_t)x; }`},

	{"signed64", "", `static inline int64_t @signed64(uint64_t x) { return x >> 63 ? ~(int64_t)~x : (int64_t)x; }`},

	{"multiply64", "signed64", `static inline int64_t @multiply64(int64_t a, int64_t b)
{
#if defined(__thumb__) && !defined(__thumb2__) /* which has only the low 32 bits of a product */
    const uint32_t x = (uint32_t)a, y = (uint32_t)b;
    const uint32_t first = (x >> 16) * (y & 0xFFFF) + ((x & 0xFFFF) * (y & 0xFFFF) >> 16);
    const uint32_t second = (x & 0xFFFF) * (y >> 16) + (first & 0xFFFF);
    const uint32_t high = (x >> 16) * (y >> 16) + (first >> 16) + (second >> 16) +
        (uint32_t)((uint64_t)a >> 32) * y + (uint32_t)((uint64_t)b >> 32) * x;
    return @signed64((uint64_t)high << 32 | x * y);
#else
    return a * b;
#endif
}`},

	{"left64", "", `static inline uint64_t @left64(uint64_t x, int32_t n)
{
    const uint32_t high = (uint32_t)(x >> 32), low = (uint32_t)x;
    if (n >= 32) return (uint64_t)(low << (n - 32)) << 32;
    return (uint64_t)(high << n | low >> 1 >> (31 - n)) << 32 | low << n;
}`},

	{"right64", "", `/* x / 2^n, rounded down. */
static inline int64_t @right64(int64_t x, int32_t n)
{
    const int64_t sign = x < 0 ? -1 : 0;
    const uint32_t high = (uint32_t)((x ^ sign) >> 32), low = (uint32_t)(x ^ sign);
    if (n >= 32) return sign ^ (high >> (n - 32));
    return sign ^ ((int64_t)(high >> n) << 32 | (high << 1 << (31 - n) | low >> n));
}`},
}
