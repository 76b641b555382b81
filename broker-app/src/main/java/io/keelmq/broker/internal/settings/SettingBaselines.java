package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONException;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers what this broker's settings file said when each live setting was changed, to detect a later edit of the
 * file.
 *
 * <p>The CommitLog has that value only for the broker that made the change. Each node of a replica set has its own
 * file, and a difference between the files is not an edit. So each node saves its own value when it sees the change.
 * Not thread-safe.
 */
public final class SettingBaselines {
    private static final Logger LOG = LoggerFactory.getLogger(SettingBaselines.class);

    private final Disk disk;
    private final Path file;
    private final boolean replicated;

    /** Maps a setting's key to the id of its change and the file's value at that time. */
    private final Map<String, Object> saved = new LinkedHashMap<>();

    public SettingBaselines(Disk disk, Path file, boolean replicated) {
        this.disk = disk;
        this.file = file;
        this.replicated = replicated;
        try {
            // A lambda, because a method reference would load the large JSON library even if there is no file.
            DiskOperations.readAll(disk, file)
                    .map(content -> JSON.parseObject(content))
                    .ifPresent(saved::putAll);
        } catch (IOException | JSONException e) {
            LOG.warn(
                    "{} cannot be read, so live settings win over edits made before this start: {}",
                    file,
                    e.toString());
        }
    }

    /** Empty if this node has not seen the setting before. */
    Optional<String> of(StateChange.PutSetting setting) {
        if (saved.get(setting.key()) instanceof JSONObject own
                && Long.toString(setting.id()).equals(own.get("id"))) {
            return Optional.ofNullable(own.getString("fileValue"));
        }
        return replicated ? Optional.empty() : Optional.of(setting.fileValue());
    }

    void save(StateChange.PutSetting setting, String fileValue) {
        saved.put(setting.key(), JSONObject.of("id", Long.toString(setting.id()), "fileValue", fileValue));
        try {
            DiskOperations.replace(disk, file, JSON.toJSONString(saved).getBytes(UTF_8));
        } catch (IOException e) {
            LOG.warn(
                    "{} cannot be written, so the next start will not notice an edit of {}: {}",
                    file,
                    setting.key(),
                    e.toString());
        }
    }
}
