/* Matrix products. records.h gives the layouts. */

#define PANEL (LANES * min(TEAM, (int)PANEL_ITEMS))

/* Where a column starts in a right factor of so many rows. Its values lie PANEL apart. */
INLINE size_t column_start(uint column, size_t rows)
{
    return column / PANEL * rows * PANEL + column % PANEL;
}

/* A CPU's team takes all its items through so many terms before the next, which then stay in its cache. A
 * GPU's item keeps its sums in registers for a whole run. */
#define BLOCK (TEAM > 1 ? 65536 : 128)

/* Adds `count` terms to PRODUCT_ROWS rows of sums, which start from 0 if `is_first`. */
INLINE void add_products(Product product, Table left, Table right, uint count, bool is_first,
                         global double *result)
{
    real sums[PRODUCT_ROWS];

#pragma unroll
    for (size_t i = 0; i < PRODUCT_ROWS; i++)
        sums[i] = is_first ? 0 : load_lanes(result + i * product.result_stride);
    for (size_t term = 0; term < count; term++) {
        const real factors = load_lanes(right + term * PANEL);

#pragma unroll
        for (size_t i = 0; i < PRODUCT_ROWS; i++)
            sums[i] += left[i * product.left_stride + term] * factors;
    }
#pragma unroll
    for (size_t i = 0; i < PRODUCT_ROWS; i++)
        store_lanes(sums[i], result + i * product.result_stride);
}

/* One item is PRODUCT_ROWS rows by a lane of columns of the result. */
kernel void multiply_news(uint first_item, uint items, Product product, Table left, Table right,
                          global double *result)
{
    const uint across = product.columns / LANES;
    const size_t right_rows = (size_t)product.runs * product.run_stride;

    for (size_t run = 0; run < right_rows; run += product.run_stride) {
        for (uint done = 0; done < product.run_terms; done += BLOCK) {
            const size_t term = run + done;

            FOR_EACH_ITEM (own, items) {
                const size_t row = (first_item + own) / across * PRODUCT_ROWS;
                const uint column = (first_item + own) % across * LANES;

                add_products(product, left + product.left_first + row * product.left_stride + term,
                             right + column_start(column, right_rows) + term * PANEL,
                             min(product.run_terms - done, (uint)BLOCK), term == 0,
                             result + product.result_first + row * product.result_stride + column);
            }
        }
    }
}
