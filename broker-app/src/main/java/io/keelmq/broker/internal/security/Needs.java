package io.keelmq.broker.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Routes;
import io.keelmq.common.internal.users.Role;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.AssignmentRequest;
import io.keelmq.protocol.internal.body.BatchAck;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.keelmq.protocol.internal.request.SendField;
import io.keelmq.protocol.internal.request.SendRequest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What each request needs of its user. One that is not listed is refused. */
public final class Needs {
    interface Need {
        void check(Caller caller, Request request);

        default Need and(Need other) {
            return (caller, request) -> {
                check(caller, request);
                other.check(caller, request);
            };
        }
    }

    /** What RocketMQ's tools, and readers without a group, pull as. */
    private static final String TOOLS_GROUP = "TOOLS_CONSUMER";

    private static final Need ANY_USER = (caller, request) -> {};

    /** The handler asks the caller, about what only it finds out. */
    private static final Need BY_HANDLER = (caller, request) -> {};

    private static final Need MONITOR = (caller, request) -> caller.requireRole(Role.MONITOR);
    private static final Need ADMIN = (caller, request) -> caller.requireRole(Role.ADMIN);
    private static final Need PUBLISH = on("topic", Caller::requirePublish);
    private static final Need READ = on("topic", Caller::requireRead);
    private static final Need SIGHT = on("topic", Caller::requireSight);
    private static final Need GROUP = on("consumerGroup", Caller::requireGroup);

    private static final Map<Integer, Need> BY_CODE = new HashMap<>();

    static {
        declare(Needs::send, RequestCode.SEND, RequestCode.SEND_BATCH, RequestCode.SEND_LONG_NAMES);
        declare(BY_HANDLER.and(Needs::send), RequestCode.SEND_REPLY, RequestCode.SEND_REPLY_LONG_NAMES);
        declare(PUBLISH, RequestCode.RECALL, RequestCode.KEY_QUEUES);
        declare(
                BY_HANDLER,
                RequestCode.END_TRANSACTION,
                RequestCode.VIEW_MESSAGE,
                RequestCode.HEARTBEAT,
                RequestCode.OPERATE);

        declare(
                READ.and(on("consumerGroup", Needs::groupOrTools)),
                RequestCode.PULL,
                RequestCode.LITE_PULL,
                RequestCode.QUERY_OFFSET,
                RequestCode.COMMIT_OFFSET);
        declare(READ, RequestCode.QUERY_BY_KEY);
        declare(GROUP.and(READ), RequestCode.POP);
        declare(GROUP.and(Needs::lease), RequestCode.ACK, RequestCode.CHANGE_INVISIBLE_TIME);
        declare(Needs::batchAck, RequestCode.BATCH_ACK);
        declare(on("group", Caller::requireGroup).and(BY_HANDLER), RequestCode.SEND_BACK);
        declare(on("group", Caller::requireGroup), RequestCode.GROUP_CONFIG); // it may create the group
        declare(Needs::leave, RequestCode.UNREGISTER);
        declare(Needs::locks, RequestCode.LOCK_QUEUES, RequestCode.UNLOCK_QUEUES);
        declare(Needs::assignment, RequestCode.ASSIGNMENT);

        declare(ANY_USER, RequestCode.CLUSTER_INFO, RequestCode.CHECK_SUBSCRIPTION);
        declare(on("topic", Needs::route), RequestCode.ROUTE);
        declare(
                SIGHT,
                RequestCode.OFFSET_AT_TIME,
                RequestCode.MAX_OFFSET,
                RequestCode.MIN_OFFSET,
                RequestCode.EARLIEST_STORE_TIME,
                RequestCode.TOPIC_CONFIG,
                RequestCode.TOPIC_OFFSETS);
        declare(on("consumerGroup", Caller::requireSightOfGroup), RequestCode.GROUP_MEMBERS, RequestCode.CONSUMERS);
        declare(
                on("group", Caller::requireSightOfGroup),
                RequestCode.TOPICS_OF_GROUP,
                RequestCode.SUBSCRIPTION_OF_GROUP);
        declare(
                MONITOR,
                RequestCode.ALL_TOPICS,
                RequestCode.ALL_GROUPS,
                RequestCode.TOPIC_NAMES,
                RequestCode.TOPICS_OF_CLUSTER,
                RequestCode.SYSTEM_TOPICS,
                RequestCode.SYSTEM_TOPICS_OF_BROKER);
        declare(
                MONITOR,
                RequestCode.BROKER_CONFIG,
                RequestCode.BROKER_RUNTIME,
                RequestCode.STATISTICS,
                RequestCode.GET_KV_CONFIG,
                RequestCode.PRODUCERS,
                RequestCode.GROUPS_OF_TOPIC,
                RequestCode.GROUP_PROGRESS);
        declare(MONITOR, RequestCode.QUEUE_ENTRIES, RequestCode.OPEN_TRANSACTIONS, RequestCode.OFFSETS_OF_MEMBERS);
        // Whoever registers gets other clients' messages. The handler records it once, not each time that it is
        // repeated.
        declare(
                ADMIN,
                RequestCode.REGISTER_BROKER,
                RequestCode.COMPARE_VERSION,
                RequestCode.BROKER_HEARTBEAT,
                RequestCode.REPLICAS_OF_BROKER);
        declare(ADMIN, RequestCode.RUNNING_INFO); // a client tells all its settings

        declare(
                change(request -> Map.of()),
                RequestCode.PUT_TOPIC,
                RequestCode.DELETE_TOPIC,
                RequestCode.PURGE_TOPIC,
                RequestCode.DELETE_ROUTE,
                RequestCode.DELETE_GROUP,
                RequestCode.RESET_OFFSETS);
        declare(
                change(request -> Map.of()),
                RequestCode.DECIDE_TRANSACTION,
                RequestCode.CONSUME_DIRECTLY,
                RequestCode.CLEAN_QUEUES,
                RequestCode.DELETE_EXPIRED_LOG);
        declare(
                change(request -> Map.of()),
                RequestCode.PUT_KV_CONFIG,
                RequestCode.DELETE_KV_CONFIG,
                RequestCode.UNREGISTER_BROKER,
                RequestCode.WIPE_WRITE_PERMISSION,
                RequestCode.ADD_WRITE_PERMISSION);
        declare(change(Needs::jsonMembers), RequestCode.PUT_GROUP, RequestCode.SET_REQUEST_MODE);
        declare(change(request -> Map.of()), RequestCode.GROUP_FORBIDDEN);
        declare(change(Needs::settingNames), RequestCode.SET_BROKER_CONFIG);
    }

    private Needs() {}

    private static void declare(Need need, int... codes) {
        Arrays.stream(codes).forEach(code -> BY_CODE.put(code, need));
    }

    static Need of(int code) {
        Need need = BY_CODE.get(code);
        if (need == null) {
            throw Routes.notSupported(code);
        }
        return need;
    }

    /** Throws unless each of the routes is listed here. */
    public static Routes requireDeclared(Routes routes) {
        List<Integer> undeclared = routes.codes().stream()
                .filter(code -> !BY_CODE.containsKey(code))
                .toList();
        if (!undeclared.isEmpty()) {
            throw new IllegalStateException("the requests " + undeclared + " do not declare what they need");
        }
        return routes;
    }

    private static Need on(String field, BiConsumer<Caller, String> check) {
        return (caller, request) -> check.accept(caller, request.frame().text(field));
    }

    private static void send(Caller caller, Request request) {
        FrameView send = request.frame();
        caller.requirePublish(SendField.TOPIC.text(send));
        if (!request.isRepeated()) {
            caller.requireRate(() -> SendField.BATCH.isTrue(send) ? entriesOf(send) : 1);
        }
    }

    private static int entriesOf(FrameView send) {
        BatchBody entries = new BatchBody().wrap(send.source(), send.bodyAt(), send.bodyBytes());
        int count = 0;
        while (entries.next()) {
            count++;
        }
        return count;
    }

    private static void groupOrTools(Caller caller, String group) {
        if (!group.equals(TOOLS_GROUP)) {
            caller.requireGroup(group);
        }
    }

    /** Producers ask for the template's route before their first send creates a topic. */
    private static void route(Caller caller, String topic) {
        if (!topic.equals(SendRequest.TEMPLATE_TOPIC)) {
            caller.requireSight(topic);
        }
    }

    /** A handle from before an upgrade may name a legacy retry topic, whose name alone would point to another group. */
    private static void lease(Caller caller, Request request) {
        String topic = request.frame().text("topic");
        caller.requireRead(Names.parseLegacyPopRetryTopic(request.frame().text("consumerGroup"), topic)
                .orElse(topic));
    }

    private static void batchAck(Caller caller, Request request) {
        for (BatchAck ack : BatchAck.decode(request.jsonBody())) {
            caller.requireGroup(ack.group());
            caller.requireRead(ack.topic());
        }
    }

    private static void leave(Caller caller, Request request) {
        Optional.ofNullable(request.frame().find("consumerGroup"))
                .filter(group -> !group.isEmpty())
                .ifPresent(group -> groupOrTools(caller, group));
    }

    private static void locks(Caller caller, Request request) {
        QueueLockRequest locks = QueueLockRequest.decode(request.jsonBody());
        caller.requireGroup(locks.group());
        locks.queues().stream().map(MessageQueue::topic).distinct().forEach(caller::requireRead);
    }

    private static void assignment(Caller caller, Request request) {
        AssignmentRequest ask = AssignmentRequest.decode(request.jsonBody());
        caller.requireGroup(ask.group());
        caller.requireRead(ask.topic());
    }

    private static Need change(Function<Request, Map<String, String>> ofBody) {
        return ADMIN.and((caller, request) -> {
            Map<String, String> details = new TreeMap<>(ofBody.apply(request));
            details.putAll(request.frame().toFrame().fields());
            details.keySet().removeAll(Set.of(RequestSigner.USER, RequestSigner.SIGNATURE, "SecurityToken"));
            caller.requireChange(details);
        });
    }

    private static Map<String, String> jsonMembers(Request request) {
        Map<String, String> members = new HashMap<>();
        JsonBody.decode(request.jsonBody(), json -> json)
                .forEach((name, value) -> members.put(name, String.valueOf(value)));
        return members;
    }

    /** Not their values: some of RocketMQ's settings are secrets. Those that are taken appear in the broker's log. */
    private static Map<String, String> settingNames(Request request) {
        return Map.of(
                "keys",
                new String(request.smallBody(), UTF_8)
                        .lines()
                        .map(line -> line.split("[^\\w.]", 2)[0])
                        .collect(Collectors.joining(" ")));
    }
}
