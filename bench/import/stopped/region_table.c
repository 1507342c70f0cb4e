#include "import/stopped/region_table.h"

#include "base/input.h"

#include <inttypes.h>

/* "|  61|0xBOTTOM, 0xTOP, 0xEND|100%| O|", and then what differs by release. */
struct row {
    uint64_t index, bottom, top, end;
    char type[3];
};

static bool parse_row(const char *line, struct row *row)
{
    /* NOLINTNEXTLINE(cert-err34-c): the widths rule out overflow */
    return sscanf(line, " |%9" SCNu64 "|%18" SCNx64 ",%18" SCNx64 ",%18" SCNx64 "|%*3d%%| %2[A-Z]",
                  &row->index, &row->bottom, &row->top, &row->end, row->type) == 5;
}

static enum snapshot_region_kind kind_of(const char *type)
{
    static const struct {
        const char *type;
        enum snapshot_region_kind kind;
    } kinds[] = {{"F", SNAPSHOT_EDEN},       {"E", SNAPSHOT_EDEN},      {"S", SNAPSHOT_SURVIVOR},
                 {"O", SNAPSHOT_OLD},        {"OA", SNAPSHOT_OLD},      {"CA", SNAPSHOT_OLD},
                 {"HS", SNAPSHOT_HUMONGOUS}, {"HC", SNAPSHOT_HUMONGOUS}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (same_text(type, kinds[i].type))
            return kinds[i].kind;
    return SNAPSHOT_REGION_KINDS;
}

/* Returns what is wrong with the row, or NULL. */
static const char *add_row(struct region_table *table, const struct row *row, uint64_t region_bytes)
{
    bool is_first = table->regions.count == 0;
    struct snapshot_region last =
        is_first ? (struct snapshot_region){0} : table->regions.items[table->regions.count - 1];
    struct snapshot_region region = {.used_bytes = row->top - row->bottom,
                                     .index = (uint32_t)row->index,
                                     .kind = kind_of(row->type)};
    uint64_t from_bottom = row->index * region_bytes;
    if (is_first)
        table->heap_bottom = row->bottom - from_bottom;
    if (region.kind == SNAPSHOT_REGION_KINDS)
        return "is of an unknown type";
    if (row->end - row->bottom != region_bytes || region.used_bytes > region_bytes)
        return "is not of the JVM's region size";
    uint64_t last_top = last.index * region_bytes + last.used_bytes;
    if (row->bottom != table->heap_bottom + from_bottom ||
        (!is_first && (region.index <= last.index || from_bottom < last_top)))
        return "is out of place";
    if (!same_text(row->type, "HC"))
        APPEND(table->regions, region);
    else if (last.kind == SNAPSHOT_HUMONGOUS && from_bottom == last_top)
        table->regions.items[table->regions.count - 1].used_bytes += region.used_bytes;
    else
        return "continues no humongous object";
    return NULL;
}

bool read_region_table(const char *path, uint64_t region_bytes, struct region_table *table,
                       struct evac_error *error)
{
    *table = (struct region_table){0};
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    const char *fault = NULL;
    struct row row = {0};
    for (const char *line; !fault && (line = input_line(&input));)
        if (parse_row(line, &row))
            fault = add_row(table, &row, region_bytes);
    if (!input_close(&input, error))
        return false;
    if (fault)
        return FAIL(error, "in G1's region table, region %" PRIu64 " %s", row.index, fault);
    return table->regions.count > 0 || FAIL(error, "%s has no table of G1's regions", path);
}
