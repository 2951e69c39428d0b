/* A program in place of a game. It walks the disc's file table, reads each file through the drive's
 * registers, and prints its size and Adler-32 checksum on the debug port, which Dolphin logs. */
#include <stdint.h>

struct node {
    uint8_t is_folder, name[3];
    uint32_t offset, size; /* For a folder: its parent, and the node after its last. */
};

struct drive {
    uint32_t status, cover, command, offset, size, address, length, control;
};

struct port {
    uint32_t select, address, length, control, data;
};

#define TABLE (*(const struct node *volatile *)0x80000038)
#define DRIVE ((volatile struct drive *)0xCC006000)
#define PORT ((volatile struct port *)0xCC006800)
#define BUFFER ((volatile uint8_t *)0xC0800000) /* Uncached, as the drive writes behind the cache. */
/* Of a file larger than twice this, only so much of each end is read. boot.py has the same number. */
#define END 0x20000u

static void send(uint32_t word, uint32_t bytes) {
    PORT->data = word;
    PORT->control = (bytes - 1) << 4 | 5;
    while (PORT->control & 1) {}
}

static void print(const char *text) {
    PORT->select = 0x130;
    send(0xA0010000, 4);
    for (; *text; text++) send((uint32_t)(uint8_t)*text << 24, 1);
    PORT->select = 0;
}

static void print_hex(uint32_t value) {
    char text[10];
    for (int i = 0; i < 8; i++) text[i] = "0123456789abcdef"[value >> (28 - 4 * i) & 15];
    text[8] = ' ';
    text[9] = 0;
    print(text);
}

static uint32_t add_to_checksum(uint32_t checksum, uint32_t offset, uint32_t size) {
    uint32_t low = checksum & 0xFFFF, high = checksum >> 16;
    if (size == 0) return checksum;
    DRIVE->status = 0x54;
    DRIVE->command = 0xA8000000;
    DRIVE->offset = offset >> 2;
    DRIVE->size = DRIVE->length = (size + 31) & ~31u;
    DRIVE->address = (uint32_t)BUFFER & 0x3FFFFFFF;
    DRIVE->control = 3;
    while (DRIVE->control & 1) {}
    for (uint32_t i = 0; i < size; i++) {
        low = (low + BUFFER[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

static uint32_t checksum(const struct node *file) {
    if (file->size <= 2 * END) return add_to_checksum(1, file->offset, file->size);
    return add_to_checksum(add_to_checksum(1, file->offset, END), file->offset + ((file->size - END) & ~31u), END);
}

static void print_name(const struct node *node) {
    const char *names = (const char *)(TABLE + TABLE->size);
    print(names + (node->name[0] << 16 | node->name[1] << 8 | node->name[2]));
}

/* By the links to parents, which a game follows too. */
static void print_folder(uint32_t index) {
    if (index == 0) return;
    print_folder(TABLE[index].offset);
    print_name(TABLE + index);
    print("/");
}

static void walk(uint32_t folder) {
    for (uint32_t index = folder + 1; index < TABLE[folder].size;) {
        const struct node *node = TABLE + index;
        if (node->is_folder) {
            walk(index);
            index = node->size;
            continue;
        }
        print("FILE ");
        print_hex(node->size);
        print_hex(checksum(node));
        print_folder(folder);
        print_name(node);
        print("\r");
        index++;
    }
}

__attribute__((section(".start"))) void _start(void) {
    walk(0);
    print("END OF " PROGRAM "\r");
    for (;;) {}
}
