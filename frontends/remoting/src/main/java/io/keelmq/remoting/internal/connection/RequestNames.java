package io.keelmq.remoting.internal.connection;

import io.keelmq.protocol.internal.RequestCode;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;

/** Maps request codes to their names, for the audit log. */
final class RequestNames {
    private static final Map<Integer, String> BY_CODE = new HashMap<>();

    static {
        for (Field constant : RequestCode.class.getFields()) {
            try {
                BY_CODE.put(constant.getInt(null), constant.getName());
            } catch (IllegalAccessException e) {
                throw new LinkageError("the codes are public", e);
            }
        }
    }

    private RequestNames() {}

    static String of(int code) {
        String name = BY_CODE.get(code);
        return name != null ? name : Integer.toString(code);
    }
}
