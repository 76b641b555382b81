package io.keelmq.broker.internal.groups;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.JsonFields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DeleteGroupRequest;
import io.keelmq.protocol.internal.request.GroupConfigRequest;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.TopicBans;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Creating, listing and deleting groups. */
public final class GroupHandlers {
    private static final int MAX_CONFIG_BYTES = 16 << 10;

    private final Groups groups;
    private final Topics topics;
    private final MetadataStore metadata;
    private final MetadataWriter writer;
    private final Consumer<String> deleted;
    private final long startMillis;

    public GroupHandlers(
            Groups groups,
            Topics topics,
            MetadataStore metadata,
            MetadataWriter writer,
            Consumer<String> deleted,
            long startMillis) {
        this.deleted = deleted;
        this.groups = groups;
        this.topics = topics;
        this.metadata = metadata;
        this.writer = writer;
        this.startMillis = startMillis;
    }

    public void put(Request request) {
        if (request.frame().bodyBytes() > MAX_CONFIG_BYTES) {
            throw invalid("a group's settings may have at most " + MAX_CONFIG_BYTES + " bytes");
        }
        GroupConfig group;
        try {
            group = JsonBody.decode(
                    request.jsonBody(),
                    json -> GroupConfig.fromJson(JsonFields.convertLike(
                            json, GroupConfig.of("template").toJson())));
        } catch (IllegalArgumentException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
        checkName(group.name());
        if (group.retryQueues() < 0 || group.retryQueues() > TopicConfig.MAX_QUEUES) {
            throw invalid("retryQueueNums must be 0 to " + TopicConfig.MAX_QUEUES);
        }
        request.answerWhen(
                writer.submit(() -> {
                    if (metadata.group(group.name()) == null) {
                        groups.requireRoom();
                    }
                    metadata.putGroup(group);
                }),
                Weight.EXCLUSIVE,
                done -> Frame.success());
    }

    public void delete(Request request) {
        DeleteGroupRequest delete = DeleteGroupRequest.decode(request.frame());
        if (metadata.group(delete.group())
                == null) { // one taken over from RocketMQ 4 may have a longer name than we allow
            checkName(delete.group());
        }
        request.answerWhen(
                writer.submit(() -> metadata.deleteGroup(delete.group(), delete.withOffsets()))
                        .thenRun(() -> deleted.accept(delete.group())),
                Weight.EXCLUSIVE,
                done -> Frame.success());
    }

    public void config(Request request) {
        GroupConfig group =
                groups.use(GroupConfigRequest.decode(request.frame()).group());
        request.answer(Frame.success().body(JsonBody.encode(group.toJson())));
    }

    /** Tells whether the group may consume the topic, after setting that if the request has the field {@code readable}. */
    public void ban(Request request) {
        String group = request.frame().text("group");
        String topic = request.frame().text("topic");
        boolean changes = request.frame().find("readable") != null;
        boolean banned = !request.frame().bool("readable", true);
        request.answerWhen(
                writer.submit(() -> {
                    if (banned) { // this bounds the number of bans
                        groups.requireExisting(group);
                        topics.require(topic);
                    }
                    if (changes) {
                        metadata.putBan(group, topic, banned);
                    }
                }),
                Weight.EXCLUSIVE,
                done -> Frame.success()
                        .body(JsonBody.encode(JSONObject.of(
                                "group",
                                group,
                                "topic",
                                topic,
                                "readable",
                                !metadata.bans().isBanned(group, topic)))));
    }

    public void all(Request request) {
        long version = metadata.version();
        Map<String, Map<String, Object>> table = new TreeMap<>();
        groups.all().forEach(group -> table.put(group.name(), group.toJson()));
        request.answer(Frame.success()
                .body(ConfigTable.GROUPS.encode(
                        table,
                        Map.of(
                                "forbiddenTable",
                                TopicBans.toJson(metadata.bans().all())),
                        version,
                        startMillis)));
    }

    static void checkName(String group) {
        Names.groupProblem(group).ifPresent(problem -> {
            throw invalid(problem);
        });
    }

    private static ProtocolException invalid(String remark) {
        return new ProtocolException(ResponseCode.INVALID_PARAMETER, remark);
    }
}
