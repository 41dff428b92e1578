/* Dropping rows from columns of cells, on whichever side has them. */
#include "jobs/lib/sort.h"
#include "jobs/program/heap/memory.h"

/* Neighbouring cells, of which so many make a row. */
typedef struct Matrix {
    size_t address;
    size_t rows;
    size_t width;
} Matrix;

static size_t old_cell(Matrix matrix, Kept kept, size_t cell)
{
    if (matrix.width == 1)
        return kept.places[cell];
    return kept.places[cell / matrix.width] * matrix.width + cell % matrix.width;
}

/* The rows that fall free must not keep the places of their last Floats on the tape. */
static void keep_origins(Memory *memory, Matrix matrix, Kept kept)
{
    for (size_t cell = 0; memory->origins && cell < matrix.rows * matrix.width; cell++) {
        const bool is_kept = cell < kept.count * matrix.width;
        const uint32_t origin = is_kept ? memory->origins[matrix.address + old_cell(matrix, kept, cell)] : 0;

        if (memory->origins[matrix.address + cell] != origin)
            memory_set_origin(memory, matrix.address + cell, origin);
    }
}

static void keep_on_host(Memory *memory, Matrix matrix, Kept kept)
{
    Value *cells = memory_for_changing(memory, matrix.address, matrix.rows * matrix.width);

    for (size_t cell = 0; cell < kept.count * matrix.width; cell++)
        cells[cell] = cells[old_cell(matrix, kept, cell)];
}

/* A block that lists the cells to keep, and then has room for as many; or 0. */
static size_t list_cells(Memory *memory, Matrix matrix, Kept kept)
{
    const size_t count = kept.count * matrix.width;
    const size_t list = memory_allocate(memory, 2 * count);
    Value *cells = list ? memory_for_changing(memory, list, count) : NULL;

    for (size_t cell = 0; list && cell < count; cell++)
        cells[cell].integer = (int64_t)old_cell(matrix, kept, cell);
    return list;
}

static void keep_on_device(Memory *memory, size_t address, size_t list, size_t count)
{
    const List cells = {memory->device, memory_share(memory), count};

    sort_gather(cells, list, (Source){.start = (long)address}, list + count);
    device_copy(memory->device, cells.cells, address * sizeof(Value), cells.cells,
                (list + count) * sizeof(Value), count * sizeof(Value));
    memory_device_writes(memory, address, count);
}

void memory_keep_rows(Memory *memory, Columns columns, Kept kept)
{
    const size_t count = kept.count * columns.row_step;
    size_t list = 0;

    for (size_t column = 0; column < columns.count; column += columns.row_step) {
        const Matrix matrix = {columns.address + column * columns.column_step, columns.rows,
                               columns.row_step};
        const bool is_on_device =
            count > 0 && memory_has_any_on_device(memory, matrix.address, matrix.rows * matrix.width);

        keep_origins(memory, matrix, kept);
        if (is_on_device && !list)
            list = list_cells(memory, matrix, kept);
        if (is_on_device && list)
            keep_on_device(memory, matrix.address, list, count);
        else if (count > 0)
            keep_on_host(memory, matrix, kept);
    }
    if (list)
        memory_release(memory, list, 2 * count);
}
