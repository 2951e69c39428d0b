/* An apploader. Like a game's, it loads the program and the file table from where the disc's header
 * says they are, and leaves the table's address in low memory. */
#include <stdint.h>

#define LAYOUT_WORDS 0x420
#define TABLE_ADDRESS (*(volatile uint32_t *)0x80000038)
#define TOP_OF_MEMORY 0x81800000u
#define SECTIONS 18

static struct {
    uint32_t program, table, table_size, largest_table, unused[4];
} layout __attribute__((aligned(32)));

static struct {
    uint32_t offsets[SECTIONS], addresses[SECTIONS], sizes[SECTIONS], bss[2], entry, unused[7];
} program __attribute__((aligned(32)));

struct request {
    uint32_t address, size, offset;
};

static struct request request_for(uint32_t step) {
    /* A table that outgrows the size kept for it would run off the end of memory. */
    uint32_t table = (TOP_OF_MEMORY - layout.largest_table) & ~31u;
    switch (step) {
    case 0: return (struct request){(uint32_t)&layout, sizeof layout, LAYOUT_WORDS};
    case 1: return (struct request){(uint32_t)&program, sizeof program, layout.program};
    case 2: return (struct request){program.addresses[0], program.sizes[0], layout.program + program.offsets[0]};
    case 3: return (struct request){TABLE_ADDRESS = table, layout.table_size, layout.table};
    default: return (struct request){0, 0, 0};
    }
}

static void begin(void) {}

static int next(uint32_t *address, uint32_t *size, uint32_t *offset) {
    static uint32_t step;
    struct request request = request_for(step++);
    *address = request.address;
    *size = request.size;
    *offset = request.offset;
    return request.size != 0;
}

static uint32_t entry(void) { return program.entry; }

__attribute__((section(".start"))) void _start(void **callbacks_begin, void **callbacks_next, void **callbacks_entry) {
    *callbacks_begin = (void *)begin;
    *callbacks_next = (void *)next;
    *callbacks_entry = (void *)entry;
}
