package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.core.internal.config.RuntimeSettings;
import io.keelmq.core.internal.doctor.DiskForecast;
import io.keelmq.core.internal.doctor.Doctor;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.stats.TrafficHistory;
import io.keelmq.core.internal.stats.WindowedCounter;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Implements the API's operations on the whole broker: status, rates, the doctor and settings. {@code identity} is the
 * part of the status that never changes.
 */
public record StatusOperations(
        Map<String, Object> identity,
        StoreMonitor store,
        TopicRegistry topics,
        GroupRegistry groups,
        TrafficHistory history,
        DiskForecast forecast,
        Doctor doctor,
        RuntimeSettings settings) {
    public void addTo(AdminService admin) {
        admin.read("status", RequiredPermission.MONITOR, this::status)
                .read("history", RequiredPermission.MONITOR, this::rates)
                .read("doctor", RequiredPermission.MONITOR, this::findings)
                .read("config", RequiredPermission.MONITOR, this::config)
                .change("config/set", RequiredPermission.change("key"), this::set)
                .change("config/unset", RequiredPermission.change("key"), this::unset);
    }

    private JSONObject status(OperationParameters unused) throws IOException {
        TrafficHistory.Sample now = history.refresh();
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
                                .filter(group -> !LagCalculator.isSystemGroup(group))
                                .count())
                .fluentPut("messagesIn", now.messagesIn())
                .fluentPut("messagesOut", now.messagesOut())
                .fluentPut(
                        "inPerSecond",
                        history.messagesIn.over(WindowedCounter.Window.MINUTE).perSecond())
                .fluentPut(
                        "outPerSecond",
                        history.messagesOut.over(WindowedCounter.Window.MINUTE).perSecond())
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
                                                .over(WindowedCounter.Window.DAY)
                                                .perSecond())
                                .fluentPut(
                                        "bytesPerSecondToday",
                                        history.logBytes
                                                .over(WindowedCounter.Window.DAY)
                                                .perSecond()))
                .fluentPut(
                        "disk",
                        JSONObject.of("totalBytes", space.totalBytes(), "freeBytes", space.freeBytes())
                                .fluentPut(
                                        "secondsUntilFull",
                                        forecast.timeLeft(space)
                                                .map(Duration::toSeconds)
                                                .orElse(null)));
    }

    private JSONObject rates(OperationParameters unused) {
        List<TrafficHistory.Sample> samples = history.samples();
        List<JSONObject> points = new ArrayList<>();
        for (int i = 1; i < samples.size(); i++) {
            TrafficHistory.Sample before = samples.get(i - 1);
            TrafficHistory.Sample now = samples.get(i);
            double seconds = (double) Math.max(1, now.nanos() - before.nanos()) / 1e9;
            points.add(JSONObject.of("time", now.epochMillis())
                    .fluentPut("inPerSecond", Math.round((double) (now.messagesIn() - before.messagesIn()) / seconds))
                    .fluentPut(
                            "outPerSecond", Math.round((double) (now.messagesOut() - before.messagesOut()) / seconds))
                    .fluentPut("bytesPerSecond", Math.round((double) (now.written() - before.written()) / seconds)));
        }
        return JSONObject.of("points", points);
    }

    private JSONObject findings(OperationParameters unused) throws IOException {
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
                                finding.fix()))
                        .toList());
    }

    private JSONObject config(OperationParameters unused) {
        return JSONObject.of("settings", settings.all(), "sources", settings.sources(), "live", settings.liveKeys());
    }

    private JSONObject unset(OperationParameters parameters) throws IOException {
        return JSONObject.of("settings", settings.unset(parameters.text("key")));
    }

    private JSONObject set(OperationParameters parameters) throws IOException {
        return JSONObject.of("settings", settings.set(Map.of(parameters.text("key"), parameters.text("value"))));
    }
}
