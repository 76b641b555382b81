package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.consumequeue.internal.QueueBlock;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.offline.Dumper;
import io.keelmq.store.internal.offline.IndexReader;
import io.keelmq.store.internal.state.QueueKey;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Prints dumped records and entries, one per line. The text form has the fields of the JSON form, as {@code
 * name=value}.
 */
final class DumpPrinter {
    /** Checking whether the output is still open flushes it, so it is not done for every line. */
    private static final int LINES_PER_CHECK = 256;

    private final StoreMain main;
    private final ProgressBar progress;
    private final long limit;
    private final boolean fullBodies;
    private long printed;

    DumpPrinter(StoreMain main, ProgressBar progress, long limit, boolean fullBodies) {
        this.main = main;
        this.progress = progress;
        this.limit = limit;
        this.fullBodies = fullBodies || main.options.json;
    }

    Dumper.LogVisitor forLog(Predicate<QueueKey> picked) {
        return new Dumper.LogVisitor() {
            @Override
            public boolean record(RecordView record, boolean byRocketMq) {
                return !picked.test(new QueueKey(record.topic(), record.queueId()))
                        || count(RecordFormat.fieldsOf(record, byRocketMq, fullBodies));
            }

            @Override
            public boolean damage(DamagedRange range, Path file, long atByte) {
                return count(JSONObject.of("type", "damage")
                        .fluentPut("position", range.from())
                        .fluentPut("size", range.bytes())
                        .fluentPut("file", file.toString())
                        .fluentPut("byte", atByte));
            }
        };
    }

    boolean queueEntry(QueueKey queue, long offset, QueueBlock block) {
        String type = block.recordBytes(offset) == 0 ? "empty" : block.isLost(offset) ? "reserved" : "entry";
        return count(JSONObject.of("type", type)
                .fluentPut("topic", queue.topic())
                .fluentPut("queue", queue.queueId())
                .fluentPut("offset", offset)
                .fluentPut("position", block.position(offset))
                .fluentPut("size", block.recordBytes(offset))
                .fluentPut("tagHash", block.tagHash(offset)));
    }

    /** {@code keyHash} is null to print all entries. */
    Dumper.IndexVisitor forIndex(@Nullable Integer keyHash) {
        return new Dumper.IndexVisitor() {
            @Override
            public void header(Path file, IndexReader.Header header) {
                print(JSONObject.of("type", "header")
                        .fluentPut("file", String.valueOf(file.getFileName()))
                        .fluentPut("firstTime", RecordFormat.time(header.firstTimeMillis()))
                        .fluentPut("lastTime", RecordFormat.time(header.lastTimeMillis()))
                        .fluentPut("firstPosition", header.firstPosition())
                        .fluentPut("lastPosition", header.lastPosition())
                        .fluentPut("usedSlots", header.usedSlots())
                        .fluentPut("entries", Math.max(0, header.nextEntry() - 1)));
            }

            @Override
            public boolean entry(Path file, IndexReader.Entry entry, long timeMillis) {
                return (keyHash != null && keyHash != entry.keyHash())
                        || count(JSONObject.of("type", "entry")
                                .fluentPut("file", String.valueOf(file.getFileName()))
                                .fluentPut("number", entry.number())
                                .fluentPut("keyHash", entry.keyHash())
                                .fluentPut("position", entry.position())
                                .fluentPut("time", RecordFormat.time(timeMillis))
                                .fluentPut("previous", entry.previous()));
            }
        };
    }

    /** Prints a line that counts towards the limit, and returns whether more are wanted. */
    private boolean count(JSONObject fields) {
        print(fields);
        printed++;
        return printed < limit
                && (printed % LINES_PER_CHECK != 0 || !main.terminal.out().checkError());
    }

    private void print(JSONObject fields) {
        progress.close();
        if (main.options.json) {
            main.print(fields);
            return;
        }
        StringBuilder line = new StringBuilder(String.valueOf(fields.remove("type")));
        fields.forEach(
                (name, value) -> line.append(' ').append(name).append('=').append(textOf(value)));
        main.print(line.toString());
    }

    /** Quotes a value unless it is one plain word, so that no value can look like further fields. */
    private static String textOf(Object value) {
        boolean plain = value instanceof String text
                && !text.isEmpty()
                && text.chars().allMatch(c -> c > ' ' && c < 0x7F && c != '"' && c != '=');
        return plain ? value.toString() : JSON.toJSONString(value);
    }
}
