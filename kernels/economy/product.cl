/* Matrix products. records.h gives the layouts. */

#define PANEL (LANES * min(TEAM, (int)PANEL_ITEMS))

/* Where a column starts in a right factor of so many rows. Its values lie PANEL apart. */
INLINE size_t column_start(uint column, size_t rows)
{
    return column / PANEL * rows * PANEL + column % PANEL;
}

/* The terms of a block of one item's sums. */
typedef struct Terms {
    Table left[PRODUCT_ROWS];
    Table right;
    uint count;
} Terms;

/* Adds them to so many rows of sums, which start from 0 if `is_first`. */
INLINE void add_products(Terms terms, bool is_first, uint rows, size_t stride, global double *result)
{
    real sums[PRODUCT_ROWS];

#pragma unroll
    for (size_t i = 0; i < PRODUCT_ROWS; i++)
        sums[i] = is_first || i >= rows ? 0 : load_lanes(result + i * stride);
    for (size_t term = 0; term < terms.count; term++) {
        const real factors = load_lanes(terms.right + term * PANEL);

#pragma unroll
        for (size_t i = 0; i < PRODUCT_ROWS; i++)
            sums[i] += terms.left[i][term] * factors;
    }
#pragma unroll
    for (size_t i = 0; i < PRODUCT_ROWS; i++) {
        if (i < rows)
            store_lanes(sums[i], result + i * stride);
    }
}

INLINE Terms terms_of(Product product, Table left, global const uint *left_rows, Table right, uint block,
                      uint row, uint column)
{
    const uint done = block % product.run_blocks * BLOCK_TERMS;
    const size_t first = block / product.run_blocks * product.run_stride + done;
    Terms terms;

#pragma unroll
    for (uint i = 0; i < PRODUCT_ROWS; i++) {
        const uint taken = min(row + i, product.rows - 1);

        terms.left[i] = left + (size_t)(left_rows ? left_rows[taken] : taken) * product.left_stride + first;
    }
    terms.right = right + column_start(column, product.runs * product.run_stride) + first * PANEL;
    terms.count = min(product.run_terms - done, (uint)BLOCK_TERMS);
    return terms;
}

/* One item is PRODUCT_ROWS rows by a lane of columns of one part of the result. */
kernel void multiply_news(uint first_item, uint items, Product product, Table left,
                          global const uint *left_rows, Table right, global double *result)
{
    const uint across = product.columns / LANES;
    const uint blocks = product.runs * product.run_blocks;
    const uint teams = get_num_groups(0) / product.parts;
    const uint part = get_group_id(0) / teams;
    const uint share = (items + teams - 1) / teams;
    const uint start = get_group_id(0) % teams * share;
    const uint first_block = blocks * part / product.parts;
    global double *sums = result + product.result_first + (size_t)part * product.rows * product.result_stride;

    for (uint block = first_block; block < blocks * (part + 1) / product.parts; block++) {
        for (uint item = start + team_member(); item < min(start + share, items); item += TEAM) {
            const uint row = (first_item + item) / across * PRODUCT_ROWS;
            const uint column = (first_item + item) % across * LANES;

            add_products(terms_of(product, left, left_rows, right, block, row, column), block == first_block,
                         product.rows - row, product.result_stride,
                         sums + (size_t)row * product.result_stride + column);
        }
    }
}

/* One item is a lane of the result, which is written as a right factor. */
kernel void add_parts(Product product, Table parts, global double *result)
{
    const uint entries = product.rows * product.columns;

    FOR_EACH_ITEM (item, entries / LANES) {
        const uint at = item * LANES;
        real sum = 0;

        for (size_t part = 0; part < product.parts; part++)
            sum += load_lanes(parts + part * entries + at);
        store_lanes(sum,
                    result + column_start(at % product.columns, product.rows) + at / product.columns * PANEL);
    }
}
