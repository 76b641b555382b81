package io.keelmq.core.internal.security;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.users.User;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records refused requests and administrators' changes, each as a line of JSON. Thread-safe; no caller waits for the
 * disk.
 */
final class AuditLog {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    /**
     * Failed sign-ins and users' refusals each get this many, so that strangers cannot crowd out the refusals of users.
     */
    private static final int REFUSALS_PER_SECOND = 50;

    private static final int MAX_WAITING = 10_000;
    private static final int MAX_TEXT_LENGTH = 512;
    private static final int MAX_DETAILS = 32;

    private final AuditFile file;
    private final ScheduledExecutorService thread;
    private final Time time;
    private final TokenBucket failedSignIns;
    private final TokenBucket refusalsOfUsers;
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicLong omitted = new AtomicLong();
    private volatile @Nullable String problem;
    private boolean unflushed;

    @SuppressWarnings("FutureReturnValueIgnored") // it ends with the thread
    AuditLog(AuditFile file, ScheduledExecutorService thread, Time time) {
        this.file = file;
        this.thread = thread;
        this.time = time;
        failedSignIns = new TokenBucket(time);
        refusalsOfUsers = new TokenBucket(time);
        thread.scheduleWithFixedDelay(this::flush, 1, 1, TimeUnit.SECONDS);
    }

    /**
     * The name is null unless such a user exists, because an unknown name may be a secret typed into the wrong field.
     */
    void refusedSignIn(@Nullable String name, RequestOrigin origin, String cause) {
        refused(failedSignIns, name, origin, cause);
    }

    void refused(String user, RequestOrigin origin, String cause) {
        refused(refusalsOfUsers, user, origin, cause);
    }

    private void refused(TokenBucket bucket, @Nullable String user, RequestOrigin origin, String cause) {
        if (!bucket.take(1, REFUSALS_PER_SECOND)
                || !offer(eventOf("refused", user, origin).fluentPut("cause", shorten(cause)))) {
            omitted.incrementAndGet();
        }
    }

    /** Throws {@link BrokerException} if the change could not be recorded. */
    void change(String user, RequestOrigin origin, Map<String, String> details) {
        JSONObject shown = new JSONObject();
        details.entrySet().stream()
                .limit(MAX_DETAILS)
                .forEach(one -> shown.put(shorten(one.getKey()), shorten(one.getValue())));
        if (!offer(eventOf("change", user, origin).fluentPut("details", shown))) {
            throw new BrokerException(Status.BUSY, "the audit log is behind; try again");
        }
    }

    /** Runs on the audit log's own thread. */
    void userChanged(String event, User user) {
        write(eventOf(event)
                .fluentPut("user", user.name())
                .fluentPut("details", user.rules().shown()));
    }

    private JSONObject eventOf(String event) {
        return JSONObject.of("time", Instant.ofEpochMilli(time.epochMillis()).toString(), "event", event);
    }

    private JSONObject eventOf(String event, @Nullable String user, RequestOrigin origin) {
        return eventOf(event)
                .fluentPut("user", user)
                .fluentPut("from", origin.peer().toString())
                .fluentPut("request", shorten(origin.request()));
    }

    /** Also replaces control characters, which could steer the terminal of whoever reads the file. */
    private static String shorten(String text) {
        return (text.length() <= MAX_TEXT_LENGTH ? text : text.substring(0, MAX_TEXT_LENGTH) + "...")
                .replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
    }

    private boolean offer(JSONObject event) {
        if (waiting.get() >= MAX_WAITING) {
            return false;
        }
        waiting.incrementAndGet();
        try {
            thread.execute(() -> {
                waiting.decrementAndGet();
                write(event);
            });
            return true;
        } catch (RejectedExecutionException stopped) {
            return false;
        }
    }

    private synchronized void write(JSONObject event) {
        try {
            file.append(event.toString());
            unflushed = true;
            problem = null;
        } catch (IOException e) {
            problem = "The audit log cannot be written, so its lines go to the broker's log: " + e.getMessage();
            LOG.error("{}: {}", problem, event);
        }
    }

    private synchronized void flush() {
        long count = omitted.getAndSet(0);
        if (count > 0) {
            write(eventOf("omitted").fluentPut("refusals", count));
        }
        try {
            if (unflushed) {
                unflushed = false;
                file.flush();
            }
        } catch (IOException e) {
            LOG.error("The audit log could not be flushed: {}", e.getMessage());
        }
    }

    @Nullable
    String problem() {
        return problem;
    }

    /** Call this after its thread has ended. */
    synchronized void close() {
        flush();
        try {
            file.close();
        } catch (IOException e) {
            LOG.error("The audit log could not be closed: {}", e.getMessage());
        }
    }
}
