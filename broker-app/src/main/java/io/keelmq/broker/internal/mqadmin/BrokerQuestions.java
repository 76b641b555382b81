package io.keelmq.broker.internal.mqadmin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.inspect.Finder;
import io.keelmq.broker.internal.settings.LiveSettings;
import io.keelmq.broker.internal.stats.Activity;
import io.keelmq.broker.internal.stats.History;
import io.keelmq.broker.internal.stats.Tally;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The broker's figures and settings, under RocketMQ's names. */
public record BrokerQuestions(
        StoreMonitor store,
        Topics topics,
        Finder finder,
        History history,
        Activity activity,
        LiveSettings settings,
        long startMillis) {
    private static final Duration TIME_FOR_EARLIEST = Duration.ofSeconds(1);

    public void addTo(Questions questions) {
        questions
                .add(RequestCode.BROKER_RUNTIME, this::runtime)
                .add(RequestCode.BROKER_CONFIG, this::config)
                .add(RequestCode.SET_BROKER_CONFIG, this::set)
                .add(RequestCode.STATISTICS, this::statistics)
                .add(RequestCode.CLEAN_QUEUES, request -> Frame.success()) // queue files follow the log by themselves
                .add(RequestCode.DELETE_EXPIRED_LOG, request -> {
                    store.retention().ignoreHourOnce();
                    return Frame.success();
                });
    }

    private Frame runtime(Frame request) throws IOException {
        History.Sample now = history.refresh();
        StoreMonitor.LogPositions log = store.log();
        Map<String, Object> figures = new TreeMap<>();
        figures.put("brokerActive", true);
        figures.put("brokerVersion", FrameLayout.VERSION);
        figures.put("brokerVersionDesc", "V5_5_0");
        figures.put("bootTimestamp", startMillis);
        figures.put("putTps", rates(history.messagesIn));
        figures.put("getTransferredTps", rates(history.messagesOut));
        figures.put("msgPutTotalTodayNow", now.messagesIn());
        figures.put("msgGetTotalTodayNow", now.messagesOut());
        // Tools subtract these to get today's figure, which is then that of the last 24 hours.
        for (String morning : List.of("TodayMorning", "YesterdayMorning")) {
            figures.put(
                    "msgPutTotal" + morning,
                    now.messagesIn() - history.messagesIn.over(Tally.Window.DAY).amount());
            figures.put(
                    "msgGetTotal" + morning,
                    now.messagesOut()
                            - history.messagesOut.over(Tally.Window.DAY).amount());
        }
        figures.put("commitLogMinOffset", log.start());
        figures.put("commitLogMaxOffset", log.written());
        figures.put(
                "commitLogDiskRatio",
                String.format(Locale.ROOT, "%.2f", store.space().usedPercent() / 100));
        figures.put("dispatchBehindBytes", log.written() - log.dispatched());
        figures.put("earliestMessageTimeStamp", earliestMillis(now.epochMillis()));
        figures.put("timerCongestNum", store.pendingCount(PendingRecord.TIMERS));
        figures.replaceAll((name, value) -> value.toString());
        return Questions.json(Map.of("table", figures));
    }

    private long earliestMillis(long nowMillis) {
        long earliest = nowMillis;
        long endNanos = System.nanoTime() + TIME_FOR_EARLIEST.toNanos();
        for (TopicConfig topic : topics.all()) {
            for (int id = 0; id < topic.queues() && endNanos - System.nanoTime() > 0; id++) {
                long millis = Desk.within(TIME_FOR_EARLIEST, finder.reader().storeTimeAt(topic.name(), id, 0))
                        .orElse(-1L);
                earliest = millis < 0 ? earliest : Math.min(earliest, millis);
            }
        }
        return earliest;
    }

    private static String rates(Tally tally) {
        return Arrays.stream(Tally.Window.values())
                .map(window ->
                        String.format(Locale.ROOT, "%.2f", tally.over(window).perSecond()))
                .collect(Collectors.joining(" "));
    }

    private Frame config(Frame request) {
        StringBuilder lines = new StringBuilder();
        settings.allInBytes().forEach((key, value) -> lines.append(key + "=" + value.replace("\\", "\\\\") + "\n"));
        return Frame.success()
                .field(
                        "version",
                        JSONObject.of("counter", 0, "stateVersion", 0, "timestamp", startMillis)
                                .toString())
                .body(lines.toString().getBytes(UTF_8));
    }

    private Frame set(Frame request) throws IOException {
        Map<String, String> changes = new LinkedHashMap<>();
        new String(request.body(), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .forEach(line -> {
                    String[] pair = line.split("=", 2);
                    changes.put(pair[0], pair.length == 2 ? pair[1] : "");
                });
        settings.set(changes);
        return Frame.success();
    }

    private Frame statistics(Frame request) {
        String key = request.text("statsKey");
        Optional<Tally> found =
                switch (request.text("statsName")) {
                    case "TOPIC_PUT_NUMS" -> activity.ofTopic(key);
                    case "GROUP_GET_NUMS" -> activity.ofGroup(key);
                    default -> Optional.empty();
                };
        Tally tally = found.orElseThrow(
                () -> new ProtocolException(ResponseCode.SYSTEM_ERROR, "there are no such statistics"));
        Function<Tally.Window, JSONObject> over = window -> JSONObject.of(
                "avgpt",
                0.0,
                "sum",
                tally.over(window).amount(),
                "tps",
                tally.over(window).perSecond());
        return Questions.json(Map.of(
                "statsMinute",
                over.apply(Tally.Window.MINUTE),
                "statsHour",
                over.apply(Tally.Window.HOUR),
                "statsDay",
                over.apply(Tally.Window.DAY)));
    }
}
