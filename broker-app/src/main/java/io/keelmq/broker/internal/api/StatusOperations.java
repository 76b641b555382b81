package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.doctor.DiskForecast;
import io.keelmq.broker.internal.doctor.Doctor;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.inspect.Places;
import io.keelmq.broker.internal.settings.LiveSettings;
import io.keelmq.broker.internal.stats.History;
import io.keelmq.broker.internal.stats.Tally;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The broker as a whole. {@code identity} has what never changes in a run. */
public record StatusOperations(
        Map<String, Object> identity,
        StoreMonitor store,
        Topics topics,
        Groups groups,
        History history,
        DiskForecast forecast,
        Doctor doctor,
        LiveSettings settings) {
    public void addTo(Operations operations) {
        operations
                .read("status", Need.MONITOR, this::status)
                .read("history", Need.MONITOR, this::rates)
                .read("doctor", Need.MONITOR, this::findings)
                .read("config", Need.MONITOR, this::config)
                .change("config/set", Need.change("key"), this::set)
                .change("config/unset", Need.change("key"), this::unset);
    }

    private JSONObject status(Parameters unused) throws IOException {
        History.Sample now = history.refresh();
        StoreMonitor.LogPositions log = store.log();
        Disk.Space space = store.space();
        Refusal refusal = store.refusal();
        return new JSONObject(identity)
                .fluentPut("time", now.epochMillis())
                .fluentPut("refusal", refusal == null ? null : refusal.message())
                .fluentPut("retentionHours", store.retention().policy().maxAge().toHours())
                .fluentPut(
                        "topics",
                        topics.all().stream()
                                .filter(topic -> !topics.isSystem(topic.name()))
                                .count())
                .fluentPut(
                        "groups",
                        groups.names().stream()
                                .filter(group -> !Places.isSystemGroup(group))
                                .count())
                .fluentPut("messagesIn", now.messagesIn())
                .fluentPut("messagesOut", now.messagesOut())
                .fluentPut(
                        "inPerSecond",
                        history.messagesIn.over(Tally.Window.MINUTE).perSecond())
                .fluentPut(
                        "outPerSecond",
                        history.messagesOut.over(Tally.Window.MINUTE).perSecond())
                .fluentPut("timers", store.pendingCount(PendingRecord.TIMERS))
                .fluentPut("transactions", store.pendingCount(PendingRecord.TRANSACTIONS))
                .fluentPut("leases", store.pendingCount(PendingRecord.LEASES))
                .fluentPut(
                        "log",
                        JSONObject.of("start", log.start(), "dispatched", log.dispatched(), "flushed", log.flushed())
                                .fluentPut("written", log.written())
                                .fluentPut("fileBytes", log.fileBytes())
                                .fluentPut(
                                        "messagesPerSecondToday",
                                        history.messagesIn
                                                .over(Tally.Window.DAY)
                                                .perSecond())
                                .fluentPut(
                                        "bytesPerSecondToday",
                                        history.logBytes.over(Tally.Window.DAY).perSecond()))
                .fluentPut(
                        "disk",
                        JSONObject.of("totalBytes", space.totalBytes(), "freeBytes", space.freeBytes())
                                .fluentPut(
                                        "secondsUntilFull",
                                        forecast.timeLeft(space)
                                                .map(Duration::toSeconds)
                                                .orElse(null)));
    }

    private JSONObject rates(Parameters unused) {
        List<History.Sample> samples = history.samples();
        List<JSONObject> points = new ArrayList<>();
        for (int i = 1; i < samples.size(); i++) {
            History.Sample before = samples.get(i - 1);
            History.Sample now = samples.get(i);
            double seconds = (double) Math.max(1, now.nanos() - before.nanos()) / 1e9;
            points.add(JSONObject.of("time", now.epochMillis())
                    .fluentPut("inPerSecond", Math.round((double) (now.messagesIn() - before.messagesIn()) / seconds))
                    .fluentPut(
                            "outPerSecond", Math.round((double) (now.messagesOut() - before.messagesOut()) / seconds))
                    .fluentPut("bytesPerSecond", Math.round((double) (now.written() - before.written()) / seconds)));
        }
        return JSONObject.of("points", points);
    }

    private JSONObject findings(Parameters unused) throws IOException {
        return JSONObject.of(
                "findings",
                doctor.examine().stream()
                        .map(finding -> JSONObject.of(
                                "kind",
                                finding.kind(),
                                "critical",
                                finding.critical(),
                                "cause",
                                finding.cause(),
                                "mend",
                                finding.mend()))
                        .toList());
    }

    private JSONObject config(Parameters unused) {
        return JSONObject.of("settings", settings.all(), "sources", settings.sources(), "live", settings.liveKeys());
    }

    private JSONObject unset(Parameters parameters) throws IOException {
        return JSONObject.of("settings", settings.unset(parameters.text("key")));
    }

    private JSONObject set(Parameters parameters) throws IOException {
        return JSONObject.of("settings", settings.set(Map.of(parameters.text("key"), parameters.text("value"))));
    }
}
