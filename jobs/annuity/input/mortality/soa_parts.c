#include "jobs/annuity/input/mortality/soa_parts.h"

#include <string.h>

enum {
    MAX_LISTED_PARTS = 8,
    FIRST_CALENDAR_YEAR = 1800,
    LAST_CALENDAR_YEAR = 2400
};

static bool mentions(const char *text, const char *pattern)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void clear_part(void *data)
{
    Part *part = data;

    g_free(part->description);
    g_array_unref(part->cells);
}

GArray *parts_new(void)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));

    g_array_set_clear_func(parts, clear_part);
    return parts;
}

void parts_add(GArray *parts)
{
    const Part part = {.cells = g_array_new(FALSE, FALSE, sizeof(PartCell))};

    g_array_append_val(parts, part);
}

/* One of the library's tables has "Duation". */
void part_add_axis(Part *part, const char *id)
{
    part->axes++;
    part->has_other_axis |=
        part->axes > 2 || !mentions(id, part->axes == 1 ? "^ *age *$" : "^ *(dur?ation|year) *$");
}

bool refuse_place(PartFaults faults, size_t place, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *cause = g_strdup_vprintf(format, values);
    va_end(values);

    refuse(faults.err, faults.pointer, "%s %zu: %s", faults.place, place, cause);
    error_locate(faults.err, faults.place, json_integer((json_int_t)place));
    return false;
}

/* Shapes */

typedef enum Shape {
    BY_AGE,
    SELECT,
    BY_YEAR,
    OTHER_SHAPE
} Shape;

typedef struct Layout {
    Shape shape;
    int first_column;
    int columns;
} Layout;

/* Ultimate rates may be given as the one duration after the select ones. */
static Layout layout_of(const Part *part)
{
    double first = part->cells->len > 0 ? INFINITY : 1;
    double last = part->cells->len > 0 ? -INFINITY : 1;

    if (part->has_other_axis || part->axes < 2)
        return (Layout){.shape = part->has_other_axis ? OTHER_SHAPE : BY_AGE};
    for (guint i = 0; i < part->cells->len; i++) {
        const double column = g_array_index(part->cells, PartCell, i).column;

        if (!(column >= 0 && column <= LAST_CALENDAR_YEAR && column == floor(column)))
            return (Layout){.shape = OTHER_SHAPE};
        first = MIN(first, column);
        last = MAX(last, column);
    }

    const int columns = (int)(last - first) + 1;
    if (first >= FIRST_CALENDAR_YEAR && columns <= GRID_COLUMNS)
        return (Layout){BY_YEAR, (int)first, columns};
    if (first <= 1 && columns <= AGES)
        return (Layout){SELECT, (int)first, columns};
    return (Layout){.shape = columns == 1 ? BY_AGE : OTHER_SHAPE};
}

/* The only part of that shape, or NULL. */
static const Part *only_part(const GArray *parts, Shape shape)
{
    const Part *found = NULL;

    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);

        if (layout_of(part).shape != shape)
            continue;
        if (found)
            return NULL;
        found = part;
    }
    return found;
}

/* Rates */

static bool take_cell(const PartCell *cell, const DownloadRequest *request, double *rate, PartFaults faults)
{
    const double min_rate = request->kind == IMPROVEMENT_RATES ? -1 : 0;

    if (!(cell->rate >= min_rate && cell->rate <= request->max_rate))
        return refuse_place(faults, cell->place, "the rate must be a number from %g to %g, not %g", min_rate,
                            request->max_rate, cell->rate);
    if (!isnan(*rate))
        return refuse_place(faults, cell->place, "this age has a rate already");
    *rate = cell->rate;
    return true;
}

static void take_description(const char *text, DownloadRequest *request)
{
    const bool of_males = mentions(text, "\\bmales?\\b");
    const bool of_females = mentions(text, "\\bfemales?\\b");

    if (of_males != of_females && !mentions(text, "blend|unisex"))
        request->sex = of_males ? OF_MALES : OF_FEMALES;
    request->rates->by_nearest_birthday |=
        mentions(text, "nearest birthday|\\bANB\\b") && !mentions(text, "last birthday|\\bALB\\b");
}

/* British select tables may have a row for each attained age, and say so as q[x-t]+t. */
static bool take_part(const Part *part, DownloadRequest *request, PartFaults faults)
{
    const Layout layout = layout_of(part);
    const bool by_attained_age = layout.shape == SELECT && mentions(part->description, "\\[x ?- ?t\\]");
    AgeRates *rates = request->rates;

    if (part->is_scaled)
        return refuse(faults.err, faults.pointer, "its rates are scaled; give them as `age`, `rate`");
    if (layout.shape != BY_AGE)
        grid_open(&rates->grid, layout.shape == SELECT ? 0 : layout.first_column, layout.columns);
    for (guint i = 0; i < part->cells->len; i++) {
        const PartCell *cell = &g_array_index(part->cells, PartCell, i);
        if (cell->age > MAX_AGE)
            continue;
        if (!(cell->age >= 0 && cell->age == floor(cell->age)))
            return refuse_place(faults, cell->place, "the age must be a whole number");

        const int column = layout.shape == BY_AGE ? 0 : (int)cell->column - layout.first_column;
        const int age = (int)cell->age - (by_attained_age ? column : 0);
        if (age >= 0 &&
            !take_cell(cell, request,
                       layout.shape == BY_AGE ? &rates->rate[age] : &rates->grid.rate[age][column], faults))
            return false;
    }
    request->rate_count += part->cells->len;
    take_description(part->description, request);
    return true;
}

/* The choice */

static bool refuse_choice(const GArray *parts, PartFaults faults)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (guint i = 0; i < MIN(parts->len, MAX_LISTED_PARTS); i++) {
        const char *description = g_array_index(parts, Part, i).description;

        if (description)
            g_string_append_printf(list, "; %u is \"%.100s\"", i + 1, description);
    }
    return refuse(faults.err, faults.pointer, "holds %u table%s, so `part` must be from 1 to %u%s",
                  parts->len, parts->len > 1 ? "s" : "", parts->len, list->str);
}

/* NULL if a part of that shape can serve. */
static const char *fault_of_shape(Shape shape, RateKind kind, bool has_ultimate)
{
    if (shape == OTHER_SHAPE)
        return "does not have age as its first axis, with at most a policy year or a calendar year as its "
               "second; give its rates as `age`, `rate`";
    if (shape == SELECT && kind == IMPROVEMENT_RATES)
        return "counts its years from 0 or 1, as a select table does; an improvement scale needs calendar "
               "years";
    if (shape == SELECT && !has_ultimate)
        return "has select rates, but no one table of ultimate rates to follow them";
    if (shape == BY_YEAR && kind == DEATH_RATES)
        return "has death rates for many calendar years; give one year's as `age`, `rate`, with an "
               "improvement scale";
    return NULL;
}

bool parts_take(const GArray *parts, int wanted, DownloadRequest *request, PartFaults faults)
{
    const Part *ultimate = only_part(parts, BY_AGE);
    const Part *select = parts->len == 2 && ultimate ? only_part(parts, SELECT) : NULL;

    if (parts->len == 0)
        return refuse(faults.err, faults.pointer, "has no rates");
    if (wanted > (int)parts->len || (wanted == 0 && parts->len > 1 && !select))
        return refuse_choice(parts, faults);

    const Part *part = wanted == 0 && select ? select : &g_array_index(parts, Part, MAX(wanted, 1) - 1);
    const Shape shape = layout_of(part).shape;
    const char *fault = fault_of_shape(shape, request->kind, ultimate);
    if (fault)
        return refuse(faults.err, faults.pointer, "%s", fault);
    return take_part(part, request, faults) && (shape != SELECT || take_part(ultimate, request, faults));
}
