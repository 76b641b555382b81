package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.json.MalformedJsonException;
import io.keelmq.common.internal.json.UntrustedJson;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.session.Principal;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs the named operations of the JSON API, which the console and {@code admin.sh} use. Each is registered together with
 * the permission that it needs, and runs on the admin threads.
 */
public final class AdminService {
    interface Operation {
        JSONObject run(OperationParameters parameters) throws IOException;
    }

    private record Entry(
            RequiredPermission permission,
            Operation operation,
            boolean isChange,
            boolean needsLeader,
            AdminExecutor.Lane lane) {}

    private final AdminExecutor executor;
    private final @Nullable ReplicaSet replicaSet;
    private final Map<String, Entry> entries = new HashMap<>();

    public AdminService(AdminExecutor executor, @Nullable ReplicaSet replicaSet) {
        this.executor = executor;
        this.replicaSet = replicaSet;
    }

    AdminService read(String name, RequiredPermission permission, Operation operation) {
        entries.put(name, new Entry(permission, operation, false, false, AdminExecutor.Lane.REQUESTS));
        return this;
    }

    /** Registers a read that searches for messages, and may therefore be slow. */
    AdminService search(String name, RequiredPermission permission, Operation operation) {
        entries.put(name, new Entry(permission, operation, false, false, AdminExecutor.Lane.SEARCHES));
        return this;
    }

    AdminService change(String name, RequiredPermission permission, Operation operation) {
        entries.put(name, new Entry(permission, operation, true, true, AdminExecutor.Lane.REQUESTS));
        return this;
    }

    /** Registers a change that affects only this node, and that a follower therefore serves too. */
    AdminService changeNode(String name, RequiredPermission permission, Operation operation) {
        entries.put(name, new Entry(permission, operation, true, false, AdminExecutor.Lane.REQUESTS));
        return this;
    }

    /** Converts a JSON object of texts, numbers and booleans to parameters. Throws {@link BrokerException}. */
    public static Map<String, String> parseParameters(byte[] json) {
        JSONObject object;
        try {
            object = UntrustedJson.parseObject(json);
        } catch (MalformedJsonException e) {
            throw new BrokerException(Status.BAD_REQUEST, String.valueOf(e.getMessage()));
        }
        Map<String, String> parameters = new LinkedHashMap<>();
        object.forEach((name, value) -> {
            if (value instanceof Map || value instanceof List) {
                throw new BrokerException(
                        Status.BAD_REQUEST, "each value in the body must be a text, a number or a boolean");
            }
            if (value != null) {
                parameters.put(name, value.toString());
            }
        });
        return parameters;
    }

    /** Whether the operation changes anything. Any user may ask. */
    public boolean isChange(Principal principal, String name) {
        return find(name).isChange();
    }

    /** Completes with the result as a JSON object in UTF-8. */
    public CompletableFuture<byte[]> call(Principal principal, String name, Map<String, String> values) {
        Entry entry = find(name);
        OperationParameters parameters = new OperationParameters(name, principal, values);
        entry.permission().check(parameters);
        if (entry.needsLeader() && replicaSet != null && !replicaSet.isLeader()) {
            throw new BrokerException(Status.UNAVAILABLE, replicaSet.unavailableReason());
        }
        return executor.submit(
                entry.lane(), () -> JSON.toJSONBytes(entry.operation().run(parameters)));
    }

    private Entry find(String name) {
        Entry entry = entries.get(name);
        if (entry == null) {
            throw new BrokerException(Status.NOT_FOUND, "there is no such operation");
        }
        return entry;
    }
}
