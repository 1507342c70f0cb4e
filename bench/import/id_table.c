#include "import/id_table.h"

#include "platform/random.h"

#include <stdlib.h>

static struct id_cell *find_cell(const struct id_table *table, uint64_t id)
{
    size_t index = mix_bits(id) & (table->capacity - 1);
    while (table->cells[index].id != id && table->cells[index].id != 0)
        index = (index + 1) & (table->capacity - 1);
    return &table->cells[index];
}

void id_table_put(struct id_table *table, uint64_t id, uint64_t value)
{
    if (id == 0)
        return;
    if (table->count >= table->capacity / 2) {
        struct id_table old = *table;
        table->capacity = max_size(2 * old.capacity, 64);
        table->cells = allocate(table->capacity, sizeof *table->cells);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.cells[i].id != 0)
                *find_cell(table, old.cells[i].id) = old.cells[i];
        free(old.cells);
    }
    struct id_cell *cell = find_cell(table, id);
    table->count += cell->id == 0;
    *cell = (struct id_cell){id, value};
}

uint64_t id_table_get(const struct id_table *table, uint64_t id)
{
    return table->count > 0 ? find_cell(table, id)->value : 0;
}
