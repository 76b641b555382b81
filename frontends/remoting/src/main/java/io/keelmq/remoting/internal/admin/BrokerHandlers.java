package io.keelmq.remoting.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.admin.AdminService;
import io.keelmq.core.internal.admin.BrokerStatusService;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.stats.WindowedCounter;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Serves the broker's figures and settings to {@code mqadmin} under RocketMQ's names, and the JSON API to {@code admin.sh}. */
public record BrokerHandlers(BrokerStatusService status, AdminService admin, long startMillis) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.OPERATE, this::operate)
                .add(
                        RequestCode.BROKER_RUNTIME,
                        request -> request.respondWhen(
                                status.figures(request.principal()), RequestWeight.HEAVY, this::encode))
                .add(RequestCode.BROKER_CONFIG, this::settings)
                .add(RequestCode.SET_BROKER_CONFIG, this::changeSettings)
                .add(RequestCode.STATISTICS, this::statistics)
                .add(RequestCode.CLEAN_QUEUES, request -> {
                    status.deleteExpiredQueueFiles(request.principal());
                    request.respond(Frame.success());
                })
                .add(RequestCode.DELETE_EXPIRED_LOG, request -> {
                    status.deleteExpiredFiles(request.principal());
                    request.respond(Frame.success());
                });
    }

    private void operate(Request request) {
        String name = request.frame().text("operation");
        request.respondWhen(
                admin.call(request.principal(), name, AdminService.parseParameters(request.jsonBody())),
                RequestWeight.HEAVY,
                json -> Frame.success().body(json));
    }

    private Frame encode(BrokerStatusService.Figures figures) {
        Map<String, Object> table = new TreeMap<>();
        table.put("brokerActive", true);
        table.put("brokerVersion", FrameLayout.VERSION);
        table.put("brokerVersionDesc", "V5_5_0");
        table.put("bootTimestamp", startMillis);
        table.put("putTps", ratesOf(figures.messagesIn().recent()));
        table.put("getTransferredTps", ratesOf(figures.messagesOut().recent()));
        putTotals(table, "msgPutTotal", figures.messagesIn());
        putTotals(table, "msgGetTotal", figures.messagesOut());
        table.put("commitLogMinOffset", figures.minCommitLogOffset());
        table.put("commitLogMaxOffset", figures.maxCommitLogOffset());
        table.put("commitLogDiskRatio", String.format(Locale.ROOT, "%.2f", figures.diskUsedPercent() / 100));
        table.put("dispatchBehindBytes", figures.undispatchedBytes());
        table.put("earliestMessageTimeStamp", figures.earliestStoreTimeMillis());
        table.put("timerCongestNum", figures.pendingTimers());
        table.replaceAll((name, value) -> value.toString());
        return JsonResponses.of(Map.of("table", table));
    }

    /** Tools subtract the morning's total to get today's figure, which here is that of the last 24 hours. */
    private static void putTotals(Map<String, Object> table, String prefix, BrokerStatusService.Total total) {
        long dayAgo =
                total.value() - total.recent().over(WindowedCounter.Window.DAY).amount();
        table.put(prefix + "TodayNow", total.value());
        table.put(prefix + "TodayMorning", dayAgo);
        table.put(prefix + "YesterdayMorning", dayAgo);
    }

    private static String ratesOf(WindowedCounter counter) {
        return Arrays.stream(WindowedCounter.Window.values())
                .map(window ->
                        String.format(Locale.ROOT, "%.2f", counter.over(window).perSecond()))
                .collect(Collectors.joining(" "));
    }

    private void settings(Request request) {
        StringBuilder lines = new StringBuilder();
        status.settings(request.principal())
                .forEach((key, value) -> lines.append(key + "=" + value.replace("\\", "\\\\") + "\n"));
        request.respond(Frame.success()
                .field(
                        "version",
                        JSONObject.of("counter", 0, "stateVersion", 0, "timestamp", startMillis)
                                .toString())
                .body(lines.toString().getBytes(UTF_8)));
    }

    private void changeSettings(Request request) {
        Map<String, String> changes = new LinkedHashMap<>();
        new String(request.smallBody(), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .forEach(line -> {
                    String[] pair = line.split("=", 2);
                    changes.put(pair[0], pair.length == 2 ? pair[1] : "");
                });
        request.respondWhen(
                status.changeSettings(request.principal(), changes), RequestWeight.HEAVY, done -> Frame.success());
    }

    /** The key is a topic, or {@code topic@group}. */
    private void statistics(Request request) {
        String[] key = request.frame().text("statsKey").split("@", 2);
        String name = request.frame().text("statsName");
        CompletableFuture<Optional<WindowedCounter>> counter;
        if (name.equals("TOPIC_PUT_NUMS") && key.length == 1) {
            counter = status.writtenTo(request.principal(), key[0]);
        } else if (name.equals("GROUP_GET_NUMS") && key.length == 2) {
            counter = status.consumedBy(request.principal(), key[1], key[0]);
        } else {
            counter = CompletableFuture.completedFuture(Optional.empty());
        }
        request.respondWhen(
                counter,
                RequestWeight.HEAVY,
                found -> found.map(BrokerHandlers::encodeStatistics)
                        .orElseGet(() ->
                                Frame.response(ResponseCode.SYSTEM_ERROR).remark("there are no such statistics")));
    }

    private static Frame encodeStatistics(WindowedCounter counter) {
        Function<WindowedCounter.Window, JSONObject> over = window -> JSONObject.of(
                "avgpt",
                0.0,
                "sum",
                counter.over(window).amount(),
                "tps",
                counter.over(window).perSecond());
        return JsonResponses.of(Map.of(
                "statsMinute", over.apply(WindowedCounter.Window.MINUTE),
                "statsHour", over.apply(WindowedCounter.Window.HOUR),
                "statsDay", over.apply(WindowedCounter.Window.DAY)));
    }
}
