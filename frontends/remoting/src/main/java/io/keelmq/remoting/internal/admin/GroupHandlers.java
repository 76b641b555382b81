package io.keelmq.remoting.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.groups.GroupService;
import io.keelmq.core.internal.metadata.SettingsSnapshot;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.JsonFields;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DeleteGroupRequest;
import io.keelmq.protocol.internal.request.GroupConfigRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.Map;

/** Serves the requests that create, describe, list and delete consumer groups, and that forbid a topic to a group. */
public record GroupHandlers(GroupService groups, long startMillis) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.PUT_GROUP, this::put)
                .add(RequestCode.DELETE_GROUP, this::delete)
                .add(RequestCode.GROUP_CONFIG, this::describe)
                .add(RequestCode.GROUP_FORBIDDEN, this::allowTopic)
                .add(RequestCode.ALL_GROUPS, this::list);
    }

    private void put(Request request) {
        JSONObject settings = JsonBody.decode(
                request.jsonBody(), json -> JsonFields.convertLike(json, GroupService.defaultSettings()));
        request.respondAfterChange(groups.put(request.session(), settings));
    }

    private void delete(Request request) {
        DeleteGroupRequest delete = DeleteGroupRequest.decode(request.frame());
        request.respondAfterChange(groups.delete(request.session(), delete.group(), delete.withOffsets()));
    }

    private void describe(Request request) {
        request.respond(JsonResponses.of(groups.settingsOf(
                request.session(), GroupConfigRequest.decode(request.frame()).group())));
    }

    /** A request without the field {@code readable} only asks. */
    private void allowTopic(Request request) {
        Fields fields = request.frame();
        String group = fields.text("group");
        String topic = fields.text("topic");
        Boolean allowed = fields.find("readable") == null ? null : Boolean.valueOf(fields.bool("readable", true));
        request.respondWhen(
                groups.allowTopic(request.principal(), group, topic, allowed),
                RequestWeight.EXCLUSIVE,
                readable -> JsonResponses.of(JSONObject.of("group", group, "topic", topic, "readable", readable)));
    }

    private void list(Request request) {
        GroupService.AllGroups all = groups.all(request.principal());
        SettingsSnapshot settings = all.settings();
        request.respond(Frame.success()
                .body(ConfigTable.GROUPS.encode(
                        settings.byName(), Map.of("forbiddenTable", all.bans()), settings.version(), startMillis)));
    }
}
