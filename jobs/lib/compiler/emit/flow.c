/* Statements, and the masks under which lanes run them.
 *
 * Wherever a draw stands, or a check or a load that the lanes share, at least one lane is live. So what they
 * share can be tested and used as a scalar, with no mask. guards.c has what may run with none. */
#include <inttypes.h>

#include "jobs/lib/compiler/emit/emitter.h"

static void emit_operation(Emitter *e, const Statement *statement)
{
    const OperationRow *row = &operation_rows[statement->operation];
    const bool varies = statement_varies(e->divergence, statement);
    Term value = {fill_in(e, row->text, statement, varies || !row->any_width),
                  code_slot(e->code, statement->to)->kind, varies};

    if (statement->operation == OP_NORMAL && e->makes_normals_ahead)
        value.text = "normal_in_step(@draws, &@block)";
    else if (varies && statement->operation == OP_NOT)
        value.text = fill_in(e, "other_than($a)", statement, true);
    else if (varies && row->result == TYPE_FLAG)
        value.text = text_from(e, "to_longs(%s)", value.text);
    else if (!varies && !row->any_width)
        value.text = text_from(e, "first_lane(%s)%s", value.text, row->result == TYPE_FLAG ? " != 0" : "");
    assign(e, statement, value);
}

static void emit_class_test(Emitter *e, const Statement *test)
{
    const Term object = slot_term(e, test->in[0]);
    const bool varies = statement_varies(e->divergence, test);
    const char *class = object.varies && !varies ? "element_class" : text_from(e, "(%s >> 32)", object.text);

    assign(e, test,
           (Term){text_from(e, "(((%s)0x%" PRIx64 "UL >> %s) & 1) != 0", varies ? "longs" : "long",
                            test->classes, class),
                  TYPE_FLAG, varies});
}

static void emit_check(Emitter *e, const Statement *check)
{
    const Term first = slot_term(e, check->in[1]);
    const Term second = slot_term(e, check->in[2]);

    stop_if(e, "live", slot_term(e, check->in[0]),
            (Check){check->site, check->text, true, {first.kind, second.kind}}, to_cells(e, first),
            to_cells(e, second));
}

static void emit_threshold(Emitter *e, const Statement *statement)
{
    const char *setting = text_from(e, "pass_threshold(heap, launch, %u, %s, positions, live)",
                                    statement->threshold->index - e->section->first_threshold,
                                    fill_in(e, "$a - $b", statement, true));

    assign(e, statement, (Term){setting, TYPE_FLOAT, false});
}

static void emit_turn(Emitter *e, const Statement *turn)
{
    static const char text[] = "more than $a loop turns in one pass; end the loop, or raise max_iterations";

    open_brace(e, "if (turns_may_run_out(&@turns, %s, launch.max_turns))", e->region ? "live" : "ALL_LANES");
    stop_if(e, "live", (Term){"(@turns.all - @turns.missed > launch.max_turns)", TYPE_FLAG, true},
            (Check){turn->site, text, true, {TYPE_INTEGER}}, "(longs)launch.max_turns", "(longs)0");
    close_brace(e);
}

static void emit_stretch(Emitter *e, const Statement *list, const Stretch *stretch)
{
    const Stretch *outer = e->region;

    e->region = stretch->is_region ? stretch : outer;
    emit_list(e, list);
    e->region = outer;
}

static void emit_arm(Emitter *e, const Statement *arm, const Stretch *stretch)
{
    const bool is_guarded = needs_guard(e, arm);

    if (is_guarded)
        open_brace(e, "if (any_of(live))");
    emit_stretch(e, arm, stretch);
    if (is_guarded)
        close_brace(e);
    if (stretch->leaks)
        line(e, "end%d:;", stretch->extent.first);
}

/* After a statement from which lanes may have left the region. */
static void leave_if_deserted(Emitter *e, const Statement *statement)
{
    if (layout_of(e->divergence, statement)->home != e->region || needs_guard(e, statement->next))
        line(e, "if (!any_of(live)) goto end%d;", e->region->extent.first);
}

static void emit_parting(Emitter *e, const Statement *branch, const Layout *layout)
{
    const char *condition = slot_term(e, branch->in[0]).text;
    const int id = layout->number;

    line(e, "const longs before%d = live, others%d = live & other_than(%s);", id, id, condition);
    line(e, "live &= %s;", condition);
    emit_arm(e, branch->body, &layout->body);
    if (layout->body.leaks || layout->otherwise.leaks)
        line(e, "const longs stayed%d = live;", id);
    if (branch->otherwise || layout->body.leaks)
        line(e, "live = others%d;", id);
    emit_arm(e, branch->otherwise, &layout->otherwise);

    if (!layout->body.leaks && !layout->otherwise.leaks) {
        line(e, "live = before%d;", id);
        return;
    }
    line(e, "live |= stayed%d;", id);
    leave_if_deserted(e, branch);
}

static void emit_if(Emitter *e, const Statement *branch)
{
    const Layout *layout = layout_of(e->divergence, branch);

    if (!branch->body && !branch->otherwise)
        return;
    if (layout->body.is_region) {
        emit_parting(e, branch, layout);
        return;
    }
    open_brace(e, branch->is_seldom_taken ? "if (SELDOM(%s))" : "if (%s)", slot_term(e, branch->in[0]).text);
    emit_list(e, branch->body);
    if (branch->otherwise) {
        e->indent--;
        open_brace(e, "} else");
        emit_list(e, branch->otherwise);
    }
    close_brace(e);
}

/* Lanes that leave early wait in `left`. When all must come this way, the mask from before serves. */
static void emit_block(Emitter *e, const Statement *block)
{
    const Stretch *body = &layout_of(e->divergence, block)->body;
    const int id = body->extent.first;

    if (body->is_region)
        line(e, "longs left%d = %s;", id, body->leaks ? "0" : "live");
    emit_stretch(e, block->body, body);
    line(e, "end%d:;", id);
    if (body->is_region)
        line(e, "live %s left%d;", body->leaks ? "|=" : "=", id);
    if (body->leaks)
        leave_if_deserted(e, block);
}

static void emit_exit(Emitter *e, const Statement *exit)
{
    const Stretch *target = &layout_of(e->divergence, exit->target)->body;

    if (!e->region || e->region->extent.first <= target->extent.first) {
        line(e, "goto end%d;", target->extent.first);
        return;
    }
    if (target->leaks)
        line(e, "left%d |= live;", target->extent.first);
    line(e, "live = 0;");
    line(e, "goto end%d;", e->region->extent.first);
}

static void emit_loop(Emitter *e, const Statement *loop)
{
    const TapeMark start = tape_open_loop(e);

    open_brace(e, "for (;;)");
    emit_list(e, loop->body);
    tape_close_loop(e, start);
    close_brace(e);
}

static void emit_control(Emitter *e, const Statement *statement)
{
    tape_close_entry(e);
    if (statement->kind == DO_IF) {
        emit_if(e, statement);
    } else if (statement->kind == DO_BLOCK) {
        emit_block(e, statement);
    } else if (statement->kind == DO_EXIT) {
        emit_exit(e, statement);
    } else {
        emit_loop(e, statement);
    }
}

static void emit_statement(Emitter *e, const Statement *statement)
{
    switch (statement->kind) {
    case DO_COPY:
        assign(e, statement, slot_term(e, statement->in[0]));
        tape_assignment(e, statement);
        break;
    case DO_OPERATION:
        emit_operation(e, statement);
        tape_assignment(e, statement);
        break;
    case DO_IF:
    case DO_BLOCK:
    case DO_LOOP:
    case DO_EXIT:
        emit_control(e, statement);
        break;
    case DO_TURN:
        emit_turn(e, statement);
        break;
    case DO_CHECK:
        emit_check(e, statement);
        break;
    case DO_FAIL:
        stop_if(e, "live", (Term){"true", TYPE_FLAG, false},
                (Check){.site = statement->site, .text = statement->text}, "(longs)0", "(longs)0");
        break;
    case DO_DRAW:
        emit_draw(e, statement);
        break;
    case DO_COUNT_DRAWS:
        assign(e, statement, (Term){"@draws", TYPE_INTEGER, true});
        break;
    case DO_IS_A:
        emit_class_test(e, statement);
        break;
    case DO_THRESHOLD:
        emit_threshold(e, statement);
        break;
    case DO_PATH:
        emit_path_value(e, statement);
        break;
    case DO_LEAST:
        assign(e, statement, (Term){fill_in(e, "least_of($a, live)", statement, true), TYPE_INTEGER, false});
        break;
    case DO_CALL:
        emit_call(e, statement);
        break;
    case DO_END_STAGE:
        emit_stage_end(e, statement);
        break;
    default:
        emit_access(e, statement);
    }
}

void emit_list(Emitter *e, const Statement *list)
{
    for (const Statement *statement = list; statement && !is_past_scouting(e, statement);
         statement = statement->next)
        emit_statement(e, statement);
    tape_close_entry(e);
}
