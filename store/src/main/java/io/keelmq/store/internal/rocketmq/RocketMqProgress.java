package io.keelmq.store.internal.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONReader;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.RequestMode;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads from RocketMQ's files how far it had got with delayed messages, timers, transactions and POP. */
public final class RocketMqProgress {
    private static final Logger LOG = LoggerFactory.getLogger(RocketMqProgress.class);

    static final String TIMER_CHECKPOINT = "timercheck";
    static final int TAKEN_BEFORE_AT = 16;
    static final int MASTER_TAKEN_BEFORE_AT = 24;

    /**
     * The position of RocketMQ's timer wheel.
     *
     * @param firedBeforeMillis the next second that the wheel would have fired
     * @param takenBefore the queue offset up to which timer records had been put into the wheel
     */
    public record Wheel(long firedBeforeMillis, long takenBefore) {}

    private final Disk disk;
    private final StorePaths paths;
    private final BrokerState state;

    public RocketMqProgress(Disk disk, StorePaths paths, BrokerState state) {
        this.disk = disk;
        this.paths = paths;
        this.state = state;
    }

    /** The next offset to deliver in the queue of a delay level. */
    public long nextDelayed(int queueId) throws IOException {
        return json("delayOffset.json").get("offsetTable") instanceof Map<?, ?> table
                ? table.entrySet().stream()
                        .filter(level -> String.valueOf(level.getKey()).equals(Integer.toString(queueId + 1)))
                        .mapToLong(level -> level.getValue() instanceof Number offset ? offset.longValue() : 0)
                        .findAny()
                        .orElse(0)
                : 0;
    }

    public Wheel wheel() throws IOException {
        ByteBuffer file =
                ByteBuffer.wrap(DiskOperations.readAll(disk, paths.config().resolve(TIMER_CHECKPOINT))
                        .orElse(new byte[0]));
        return file.limit() < 4 * Long.BYTES
                ? new Wheel(0, 0)
                : new Wheel(
                        file.getLong(0), Math.min(file.getLong(TAKEN_BEFORE_AT), file.getLong(MASTER_TAKEN_BEFORE_AT)));
    }

    /** Returns the group's offset, or -1 if it has none. */
    public long offsetOf(String group, String topic, int queueId) {
        return state.offsets().getOrDefault(new OffsetKey(group, topic, queueId), -1L);
    }

    public List<RequestMode> requestModes() throws IOException {
        List<RequestMode> modes = new ArrayList<>();
        if (json("messageRequestMode.json").get("messageRequestModeMap") instanceof Map<?, ?> topics) {
            topics.forEach((topic, groups) -> {
                if (groups instanceof Map<?, ?> byGroup) {
                    byGroup.forEach((group, value) -> {
                        if (value instanceof Map<?, ?> mode) {
                            modes.add(new RequestMode(
                                    String.valueOf(group),
                                    String.valueOf(topic),
                                    "POP".equals(mode.get("mode")),
                                    mode.get("popShareQueueNum") instanceof Integer shared ? shared : 0));
                        }
                    });
                }
            });
        }
        return modes;
    }

    private Map<String, Object> json(String name) throws IOException {
        return readJson(disk, paths.config().resolve(name));
    }

    /** Empty if neither the file nor its backup can be read. */
    static Map<String, Object> readJson(Disk disk, Path file) throws IOException {
        for (Path path : List.of(file, file.resolveSibling(file.getFileName() + ".bak"))) {
            byte[] content = DiskOperations.readAll(disk, path).orElse(null);
            JSONObject json = content == null ? null : parse(content);
            if (json != null) {
                return json;
            }
            if (content != null) {
                LOG.warn("{} cannot be read; going on without it", path);
            }
        }
        return Map.of();
    }

    /** Returns null if the bytes are not a JSON object. */
    public static @Nullable JSONObject parse(byte[] content) {
        try {
            return JSON.parseObject(
                    new String(content, UTF_8),
                    JSONReader.Feature.AllowUnQuotedFieldNames,
                    JSONReader.Feature.DisableReferenceDetect);
        } catch (RuntimeException e) { // fastjson2 also throws index and number exceptions at broken text
            return null;
        }
    }
}
