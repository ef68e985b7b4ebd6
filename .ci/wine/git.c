// A git.exe for Wine that runs the host's git. Wine can start a Unix program, but gives it no pipes and cannot wait for
// it, so the command, the streams and the exit status all go through files.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static WCHAR stem[MAX_PATH];
static char *(CDECL *unix_name)(LPCWSTR);

static WCHAR *file(const WCHAR *ending) {
    static WCHAR path[MAX_PATH + 8];
    return wcscat(wcscpy(path, stem), ending);
}

// Writes `text` in quotes for the shell. A path with a drive letter becomes the host's.
static void quote(FILE *script, const WCHAR *text) {
    static char utf8[1 << 17];
    const char *word = text[0] && text[1] == ':' && (text[2] == '\\' || text[2] == '/') ? unix_name(text) : NULL;
    if (!word) {
        WideCharToMultiByte(CP_UTF8, 0, text, -1, utf8, sizeof utf8, NULL, NULL);
        word = utf8;
    }
    fputc('\'', script);
    for (; *word; word++) *word == '\'' ? fputs("'\\''", script) : fputc(*word, script);
    fputs("' ", script);
}

static void copy(FILE *from, FILE *to) {
    char buffer[4096];
    for (size_t count; (count = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, count, to);
    fclose(from);
    fclose(to);
}

int wmain(int count, WCHAR **arguments, WCHAR **variables) {
    WCHAR folder[MAX_PATH], command[MAX_PATH + 8];
    unix_name = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);
    swprintf(stem, MAX_PATH, L"C:\\windows\\temp\\git-%lu-%lu", GetCurrentProcessId(), GetTickCount());
    GetCurrentDirectoryW(MAX_PATH, folder);
    copy(stdin, _wfopen(file(L".in"), L"wb"));

    FILE *script = _wfopen(file(L""), L"wb");
    fputs("cd ", script);
    quote(script, folder);
    fputs("&& /usr/bin/env -i PATH=/usr/local/bin:/usr/bin:/bin ", script);
    for (; *variables; variables++) {
        if (wcsncmp(*variables, L"GIT_", 4) && wcsncmp(*variables, L"HOME=", 5)) continue;
        WCHAR *value = wcschr(*variables, '=') + 1;
        fprintf(script, "%.*ls", (int)(value - *variables), *variables);
        quote(script, value);
    }
    fputs("git ", script);
    for (int n = 1; n < count; n++) quote(script, arguments[n]);
    fputs("<\"$0.in\" >\"$0.out\" 2>\"$0.err\"; echo $? >\"$0.new\"; /bin/mv \"$0.new\" \"$0.end\"\n", script);
    fclose(script);

    STARTUPINFOW startup = {sizeof startup};
    PROCESS_INFORMATION process;
    swprintf(command, MAX_PATH + 8, L"sh \"%hs\"", unix_name(stem));
    if (!CreateProcessW(L"Z:\\bin\\sh", command, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process)) return 127;

    FILE *end;
    int status = 127;
    while (!(end = _wfopen(file(L".end"), L"rb"))) Sleep(5);
    fscanf(end, "%d", &status);
    fclose(end);
    copy(_wfopen(file(L".out"), L"rb"), stdout);
    copy(_wfopen(file(L".err"), L"rb"), stderr);
    const WCHAR *endings[] = {L"", L".in", L".out", L".err", L".end"};
    for (int n = 0; n < 5; n++) DeleteFileW(file(endings[n]));
    return status;
}
