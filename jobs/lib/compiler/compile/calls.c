/* Calls: finds the method, dispatches on the receiver's class, and expands the method's body in place. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"
#include "jobs/lib/compiler/compile/remedies.h"

static bool is_running(const Lowering *l, const Method *method, const Class *class)
{
    for (const Frame *frame = l->frame; frame; frame = frame->outer) {
        if (frame->method == method && frame->class == class)
            return true;
    }
    return false;
}

Operand refuse_recursion(Lowering *l, const char *name)
{
    return complain(l, "%s calls itself, and recursion is not supported; use a loop", name);
}

static bool may_call(Lowering *l, const Method *method, const Class *class, const Message *message)
{
    const size_t most = method->def ? method->def->count : method->writes;
    const Node *node = message->node;
    size_t least = most;

    while (method->def && least > 0 && method->def->items[least - 1]->body)
        least--;
    if (message->count < least || message->count > most)
        complain(l, "%s takes %zu argument(s) (line %d), and is given %zu; pass one for each parameter",
                 method->name, message->count < least ? least : most, method->place.line, message->count);
    else if ((node->body && node->kind != NODE_ASSIGN) ||
             (node->count > 0 && node->items[node->count - 1]->label))
        complain(l, "blocks and `key:` arguments go to built-in methods only; pass %s plain values",
                 method->name);
    else if (method->order > l->order)
        complain(l, "%s is called before its definition at line %d; move the definition up", method->name,
                 method->place.line);
    else if (is_running(l, method, class))
        refuse_recursion(l, method->name);
    else
        return true;
    return false;
}

Operand expand(Lowering *l, const Method *method, Operand self, const Message *message, const void *context)
{
    Class *class = self.type.classes ? code_class(l->code, __builtin_ctzll(self.type.classes)) : NULL;
    const Place place = l->place;
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    Caller *caller = POOL_NEW(l->pool, Caller, 1);
    Frame *outer = l->frame;
    Parts *parts = context || !message->used ? NULL : parts_wanted_of(l, message->node);
    Target returns;

    *caller = context ? (Caller){.method = method->name} : (Caller){method->name, place, outer->caller};
    l->frame = &(Frame){
        .outer = outer,
        .context = context ? context : cell_for(l, message->node, class ? -class->id : -MAX_CLASSES - 1),
        .caller = caller,
        .method = method,
        .scope = method->owner,
        .class = class,
        .self = self,
        .locals = locals,
        .returns = &returns,
        .parts = {parts},
    };
    l->place = method->place;
    for (size_t i = 0; i < method->def->count; i++) {
        const Node *fallback = method->def->items[i]->body;
        Operand argument =
            i < message->count ? message->arguments[i] : held(l, lower(l, fallback, true), method->def);
        argument.is_element = false;
        bind_parameter(l, method->def->items[i], argument);
    }
    target_begin(l, &returns, message->used, pool_text(l->pool, "the value of %s", method->name));
    lower_arm(l, method->def->body, &returns.result);

    Operand result = target_end(l, &returns);
    if (result.type.scratch)
        result =
            complain(l,
                     "%s gives an array made inside %s, which is scratch and cannot be returned; make it in "
                     "the caller and pass it in",
                     method->name, l->parallel->name);
    l->frame = outer;
    l->place = place;
    return result;
}

static Operand invoke(Lowering *l, const Method *method, Class *class, Operand self, const Message *message)
{
    if (!may_call(l, method, class, message))
        return NEVER;
    if (class)
        self.type = object_type(CLASS_BIT(class->id));
    if (method->def)
        return shares_calls(l) ? call_shared(l, method, self, message)
                               : expand(l, method, self, message, NULL);
    if (!method->writes)
        return read_field(l, self, class, method->field);
    write_field(l, self, class, method->field, message->arguments[0]);
    return message->arguments[0];
}

static Operand refuse_missing(Lowering *l, const Class *class, const char *name)
{
    const bool is_writer = g_str_has_suffix(name, "=") && g_ascii_isalpha(*name);

    if (!g_ascii_isupper(*class->name))
        return complain(l,
                        "%s has no method %s; it is read-only, with just the readers that it was made with",
                        class->name, name);
    return complain(l, "%s has no method %s; %s", class->name, name,
                    is_writer ? "add an attr_accessor for the field"
                              : "define it there or in a parent, or add an attr_reader");
}

static Operand has_class(Lowering *l, Operand object, ClassSet classes)
{
    Statement *test = append(l, DO_IS_A, object, NEVER);

    test->classes = classes;
    return yielding(l, test, type_of(TYPE_FLAG));
}

/* Tries the classes in turn. The last needs no test. */
static void dispatch_among(Lowering *l, ClassSet classes, Operand receiver, const Message *message,
                           Result *result)
{
    Class *class = code_class(l->code, __builtin_ctzll(classes));
    const ClassSet rest = classes & (classes - 1);
    const Method *method = class_method(class, message->name);
    Statement *branch = rest ? begin(l, DO_IF, has_class(l, receiver, CLASS_BIT(class->id))) : NULL;

    /* A program that tells classes apart may well call a method that only some of them have. */
    if (method)
        result_give(l, result, invoke(l, method, class, receiver, message));
    else if (l->definitions->tests_classes)
        fail_here(l, pool_text(l->pool, "%s has no method %s", class->name, message->name));
    else
        refuse_missing(l, class, message->name);

    if (rest) {
        begin_else(l, branch);
        dispatch_among(l, rest, receiver, message, result);
        end(l, branch);
    }
}

Operand dispatch_by_class(Lowering *l, Operand receiver, const Message *message)
{
    Result result = result_new(l, message->used, pool_text(l->pool, "the value of %s", message->name));

    dispatch_among(l, receiver.type.classes, receiver, message, &result);
    return result_take(l, &result);
}

static ClassSet classes_with(const Lowering *l, ClassSet classes, const char *method)
{
    ClassSet found = 0;

    for (; classes; classes &= classes - 1) {
        const int id = __builtin_ctzll(classes);

        found |= class_method(code_class(l->code, id), method) ? CLASS_BIT(id) : 0;
    }
    return found;
}

static Operand dispatch(Lowering *l, Operand receiver, const Message *message)
{
    const ClassSet classes = receiver.type.classes & ~NIL_CLASS;
    const ClassSet able = classes_with(l, classes, message->name);
    const char *on_nil = pool_text(l->pool, "%s is called on nil", message->name);

    if (g_str_equal(message->name, "initialize"))
        return complain(l, "initialize is private; call new");
    if (!classes)
        return fail_here(l, on_nil);
    if (!able)
        return refuse_missing(l, code_class(l->code, __builtin_ctzll(classes)), message->name);
    if (receiver.type.classes & NIL_CLASS)
        check(l, operate(l, OP_EQUAL, receiver, nil(l)), on_nil, NEVER, NEVER);

    /* A class that lacks the method fails the job at this very call, which a procedure would not know. */
    receiver.type.classes = classes;
    if (able == classes && (classes & (classes - 1)) && shares_calls(l))
        return call_shared(l, NULL, receiver, message);
    return dispatch_by_class(l, receiver, message);
}

static Operand call_builtin(Lowering *l, const Builtin *builtin, Operand receiver, const Message *message)
{
    const Call call = {builtin, message->node, receiver, message->arguments, message->count, message->used};

    return builtin_suits(l, builtin, message->node, message->count) ? builtin->lower(l, &call) : NEVER;
}

Operand send_message(Lowering *l, Operand receiver, const Message *message)
{
    const Builtin *builtin = builtin_find(receiver_bit(l, receiver), message->name);

    if (is_never(receiver))
        return NEVER;
    if (builtin)
        return call_builtin(l, builtin, receiver, message);
    if (receiver.type.kind == TYPE_OBJECT)
        return dispatch(l, receiver, message);

    const char *remedy =
        receiver.type.kind == TYPE_OPTIONAL ? nil_remedy : "see the language reference for those it has";
    if (receiver.type.kind == TYPE_ARRAY)
        remedy = remedy_of(NOT_FOR_ARRAYS, message->name, remedy);
    return complain(l, "%s has no method `%s` in this subset; %s", phrase_of(l, receiver), message->name,
                    remedy);
}

Operand call_named(Lowering *l, const Node *node, const char *name, Operand receiver,
                   const Operand *arguments, size_t count)
{
    return send_message(l, receiver, &(Message){node, name, arguments, count, true});
}

static Message message_of(Lowering *l, const Node *node, const Builtin *builtin, bool used)
{
    const bool reads_nodes = builtin && (builtin->traits & READS_NODES);
    const Operand *arguments = lower_items(l, node, reads_nodes ? node->count : 0);

    return (Message){node, node->name, arguments, node->count, used};
}

/* The class that the node names, once it is defined; else NULL. */
static Class *class_named(Lowering *l, const Node *node)
{
    if (node->kind != NODE_CONSTANT || constant_find(l->definitions, l->frame->scope, node->name))
        return NULL;

    Class *class = g_hash_table_lookup(l->definitions->classes, node->name);
    if (class && class->order > l->order)
        complain(l, "%s is used before its definition; move the class up", node->name);
    return class;
}

static bool may_give_birth(Lowering *l)
{
    const Parallel *parallel = l->parallel;

    if (!is_one_of(parallel->name, "pmap pnew"))
        complain(l, "objects cannot be made inside %s; make them in pmap, as in parents.pmap(&:child)",
                 parallel->name);
    else if (parallel->loops > 0)
        complain(
            l,
            "inside %s an object cannot be made in a loop; make it after the loop, or map over a longer list",
            parallel->name);
    else
        l->changed |= g_hash_table_add(l->birth_sections, (void *)parallel->identity);
    return is_one_of(parallel->name, "pmap pnew") && parallel->loops == 0;
}

static Operand construct(Lowering *l, Class *class, const Node *node)
{
    const Method *initialize = class_method(class, "initialize");

    if (class->is_module)
        return complain(l, "%s is a module; include it in a class, and call its methods on an object of that",
                        class->name);
    if (!g_str_equal(node->name, "new"))
        return complain(l, "a class has only the method new; call %s on one of its objects", node->name);
    if (l->parallel && !may_give_birth(l))
        return NEVER;

    const Message message = message_of(l, node, NULL, false);
    if (!initialize && (node->count > 0 || node->body))
        return complain(l, "%s has no initialize, so new takes no arguments; define one", class->name);

    Statement *creation = begin(l, DO_NEW, NEVER);
    const Operand object = yielding(l, creation, object_type(CLASS_BIT(class->id)));
    creation->class = class;
    if (initialize)
        invoke(l, initialize, class,
               (Operand){object.slot, .type = object.type, .is_element = l->parallel != NULL}, &message);
    end(l, creation);
    return object;
}

/* A call with no receiver: a method of self, else of the top level, else a built-in function. */
static Operand call_function(Lowering *l, const Node *node, bool used)
{
    const Frame *frame = l->frame;
    const Method *method = class_method(frame->class, node->name);

    if (!method)
        method = g_hash_table_lookup(l->definitions->functions, node->name);

    const Builtin *builtin =
        method ? NULL : builtin_find(ON_NOTHING | (frame->class ? ON_OBJECT : 0), node->name);
    const Message message = message_of(l, node, builtin, used);
    if (method)
        return invoke(l, method, frame->class, frame->self, &message);
    if (builtin)
        return call_builtin(l, builtin, frame->self, &message);
    return complain(l, "there is no local or method called %s here; %s", node->name,
                    remedy_of(NO_RECEIVER, node->name, "set it first, or call it on an object that has it"));
}

static Operand call_module(Lowering *l, const Node *node, bool used)
{
    const char *module = node->subject->name;
    const Builtin *builtin = builtin_find(*module == 'M'   ? ON_MATH
                                          : *module == 'H' ? ON_HASH_CLASS
                                                           : ON_ARRAY_CLASS,
                                          node->name);

    if (!builtin)
        return complain(l, "%s.%s is not supported; see the language reference for those it has", module,
                        node->name);

    const Message message = message_of(l, node, builtin, used);
    return call_builtin(l, builtin, NEVER, &message);
}

Operand lower_call(Lowering *l, const Node *node, bool used)
{
    const Node *subject = node->subject;

    if (!subject)
        return call_function(l, node, used);
    if (subject->kind == NODE_CONSTANT && is_one_of(subject->name, "Math Array Hash"))
        return call_module(l, node, used);
    if (subject->kind == NODE_ARRAY && subject->count > 0 && is_one_of(node->name, "min max") &&
        !node->count && !node->body)
        return lower_extreme_of_list(l, node);

    Class *class = class_named(l, subject);
    if (class)
        return construct(l, class, node);

    const Builtin *section = builtin_find(ON_SECTION, node->name);
    if (section && !g_hash_table_contains(l->definitions->overridden, node->name))
        return call_builtin(l, section, NEVER, &(Message){node, node->name, NULL, node->count, used});

    const Operand receiver =
        held(l, (g_str_equal(node->name, "nil?") ? lower_perhaps : lower)(l, subject, true), node);
    if (receiver.absent)
        return (Operand){.slot = receiver.absent, .type = type_of(TYPE_FLAG)};
    const Message message = message_of(l, node, builtin_find(ON_OBJECT, node->name), used);
    return send_message(l, receiver, &message);
}

Operand lower_super(Lowering *l, const Node *node, bool used)
{
    const Frame *frame = l->frame;

    if (!frame->method || !frame->method->owner)
        return complain(l, "super belongs in a method of a class; remove it");

    const Method *method = method_after(frame->class, frame->method->owner, frame->method->name);
    const Message message = message_of(l, node, NULL, used);
    if (method)
        return invoke(l, method, frame->class, frame->self, &message);
    if (g_str_equal(frame->method->name, "initialize") && node->count == 0 && !node->body)
        return nil(l);
    return complain(l, "no parent of %s has a method %s that takes this; remove the super",
                    frame->method->owner->name, frame->method->name);
}

static Operand lower_is_nil(Lowering *l, const Call *call)
{
    if (call->self.type.kind != TYPE_OPTIONAL && call->self.type.kind != TYPE_OBJECT)
        return flag(l, false);
    return operate(l, OP_EQUAL, call->self,
                   call->self.type.kind == TYPE_OPTIONAL ? integer(l, BLANK) : nil(l));
}

static Operand lower_is_a(Lowering *l, const Call *call)
{
    const Class *class = class_named(l, call->node->items[0]);

    if (!class)
        return complain(l, "is_a? takes a class of the program; write its name");
    return has_class(l, call->self, class_family(l->code, class));
}

const Builtin object_builtins[] = {
    {ON_SCALAR | ON_ARRAY | ON(TYPE_OPTIONAL), "nil?", 0, 0, 0, lower_is_nil, 0},
    {ON_OBJECT, "is_a?", 1, 1, READS_NODES, lower_is_a, 0},
    {0},
};
