#include "firmware/burn/burn_script.hpp"

namespace fabric_inspect::firmware {
namespace {

constexpr std::string_view kScriptSteps = R"sh(
MSTFLINT=${MSTFLINT:-mstflint}
IBFW=${IBFW:-ibfw}

say() { printf '%s\n' "$*"; }
fail() { say "Stopped: $*" >&2; exit 1; }

verify() { plan | fabric verify - "$@"; }

# The rows of the tables above call these. Those that are wanted are left in variables.
image() { [ "$1" != "$image" ] || { path=$2 member=$3 checksum=$4; }; }
wave() { [ "$1" != "$wanted" ] || { is_wave=yes hosts=$2 unnamed=$3 kept_up=$4; }; }
device() { guid=$1 psid=$2 from=$3 to=$4 change=$5 image=$6 name="$7 ($1)"; }
switch() {
    [ "$wanted" = all ] || [ "$1" = "$wanted" ] || return 0
    address=$2${local_adapter:+,$local_adapter,$local_port}
    shift 2
    device "$@"
    "$action"
}
adapter() {
    case $local_devices in *" $2="*) ;; *) return 0 ;; esac
    address=${local_devices#*" $2="}
    address=${address%% *} reset_by=$1
    shift
    device "$@"
    "$action"
}
each_switch() { action=$1; switches; }

# Leaves the device's image in $file, unpacked, once it has proved to be the planned one.
check_image() {
    images
    file=$(printf '%b.' "$path")
    file=${file%.}
    [ -r "$file" ] || fail "cannot read the image $path"
    if [ -n "$member" ]; then
        if [ ! -e "$work/$image.bin" ]; then
            cp -- "$file" "$work/packed.zip"
            unzip -p "$work/packed.zip" "$member" </dev/null >"$work/$image.bin" || fail "unzip cannot unpack $path"
            rm -f "$work/packed.zip"
        fi
        file=$work/$image.bin
    fi
    [ "$(sha256sum <"$file")" = "$checksum  -" ] || fail "$path has changed: its checksum is not the planned one"
}

field() { say "$report" | sed -n "s/^$1:[[:space:]]*//p" | sed 's/[[:space:]]*$//'; }
as_numbers() { say "$1" | awk -F. '{ printf "%d.%d.%d\n", $1, $2, $3 }'; }
flash_holds() { [ "$(as_numbers "$(field 'FW Version')")" = "$(as_numbers "$1")" ]; }
has_pending() { [ -n "$(field 'FW Version(Running)')" ] && ! flash_holds "$(field 'FW Version(Running)')"; }

# mstflint cuts each value in its file to 8 bytes, so only the default folder can hold the keys.
advise_on_keys() {
    say "Where the fabric has an M_Key or a VS_Key, mstflint needs these lines in /etc/mft/mft.conf, in this order,"
    say "and no other line that names them, not even a comment:"
    printf '    %s\n' 'mkey_enable = yes' 'vskey_enable = yes' 'sm_config_dir ='
    say "It then reads the subnet manager's guid2lid, guid2mkey and guid2vskey from /var/cache/opensm/ on this host."
}

check_psid() {
    if ! report=$("$MSTFLINT" -d "$address" query </dev/null); then
        [ -z "$mstflint_notes" ] || say "$mstflint_notes" >&2
        case $address in lid-*) advise_on_keys >&2 ;; esac
        fail "$MSTFLINT cannot query $name at $address${report:+: $report}"
    fi
    [ "$(field PSID)" = "$psid" ] || fail "$address has PSID $(field PSID), but $name has $psid; make a new plan"
}

# LIDs move, so ask who is at the address now. Where mstflint shows no GUID, the fabric says.
check_switch() {
    check_psid
    found=$(say "$report" | sed -nE 's/^(GUIDs|Base GUID1?|Node GUID):[[:space:]]*(0x)?([0-9a-f]{16}).*/0x\3/p')
    [ -n "$found" ] || found=$(fabric query --json "${address%%,*}" | sed -n 's/^ *{"guid":"\([^"]*\)","name".*/\1/p')
    say "$found" | grep -qx "$guid" || fail "$address is now ${found:-unknown}, not $name; make a new plan"
}

# Firmware takes no image while another one awaits a reset. Older chips cannot withdraw one, but mstflint writes their
# flash past the firmware, so the burn is still tried.
withdraw_pending() {
    pending=$(field 'FW Version')
    [ "$replace_pending" = yes ] ||
        fail "$name has $pending pending; to replace that image, add --replace-pending"
    say "$name: withdrawing the pending $pending"
    remedy="it has to run that first: plan with the image of $pending, or drain and reset it. Then make a new plan"
    if ! "$MSTFLINT" -d "$address" ir </dev/null; then
        say "$name cannot withdraw $pending, so the burn goes over it"
        replaced=$pending
        return
    fi
    check_psid
    ! has_pending || fail "$name still has $pending pending; $remedy"
}

# Shows mstflint's output as it comes, and leaves it in $work/log, with the exit status in $status.
run_burn() { # [--no]
    echo 1 >"$work/status"
    {
        status=0
        "$MSTFLINT" -d "$address" -i "$file" "$@" burn 2>&1 || status=$?
        echo "$status" >"$work/status"
    } | tee -i "$work/log"
    status=$(cat "$work/status")
}

is_older_version_wanted() {
    if [ -n "$replaced" ]; then flash_holds "$replaced"; else [ "$change" = downgrade ] && flash_holds "$from"; fi
}

# mstflint's -y would also accept a burn that is not failsafe, and a shift of the flash's partitions. So every question
# gets a no at first. Status 7 says that the last was the one about an older version, and only that may get a yes.
write_flash() {
    say "$name: burning $to at $address, from $path"
    run_burn --no </dev/null
    if [ "$status" = 7 ] && is_older_version_wanted; then
        say "$name: the older version is planned, so that question gets a yes"
        grep -F '(y/n)' "$work/log" | sed 's/.*/n/; $s/n/y/' >"$work/answers"
        run_burn <"$work/answers"
    fi
}

awaits_reset() { [ "$status" != 0 ] && grep -q 'already updated on flash' "$work/log"; }

burn_device() {
    replaced=''
    if ! flash_holds "$to"; then
        check_image
        if has_pending; then withdraw_pending; fi
    fi
    if flash_holds "$to"; then
        say "$name: its flash already holds $to"
        return
    fi
    write_flash
    # The query does not show a pending image of the running version.
    if awaits_reset && [ -z "$replaced" ]; then
        withdraw_pending
        write_flash
    fi
    ! awaits_reset || fail "$name still has $pending pending; $remedy"
    [ "$status" != 7 ] || fail "$name has $(field 'FW Version') in its flash, and $MSTFLINT would not burn $to unasked"
    if [ "$status" != 0 ]; then
        ! tail -n 1 "$work/log" | grep -qF '(y/n)' ||
            fail "$MSTFLINT asked a question that this script leaves to you. To accept the above, burn by hand," \
                "with the image of $path: $MSTFLINT -d $address -i IMAGE burn"
        fail "burning $name failed; do not reset it before a burn has succeeded"
    fi
    check_psid
    flash_holds "$to" || fail "$MSTFLINT reported success, but the flash of $name holds $(field 'FW Version'), not $to"
}

burn_switch() { check_switch; burn_device; }

burn_switches() {
    wanted=all
    each_switch check_image
    each_switch burn_switch
    say "Every planned switch is burnt, and runs its old firmware until its wave is reset."
    [ -z "$adapter_hosts" ] || say "For the adapters, run this script with 'adapters' on: $adapter_hosts"
    [ "$unnamed_adapters" = 0 ] || say "Adapters that name no host: $unnamed_adapters. Run it on their hosts too."
}

runs_new_firmware() { say "$running" | grep -F "{\"guid\":\"$guid\"" | grep -qF "\"version\":\"$to\""; }

is_away() { ! say "$running" | grep -qF "{\"guid\":\"$guid\",\"name\""; }

check_burnt() {
    if runs_new_firmware; then return; fi
    if is_away; then
        say "$name is not on the fabric; it may be rebooting"
        return
    fi
    check_switch
    flash_holds "$to" || fail "$name has $(field 'FW Version') in its flash, not $to; run 'burn' first"
    say "To reset: $name"
    has_resets=yes
}

reset_switch() {
    if runs_new_firmware || is_away; then return; fi
    check_switch
    say "$name: resetting $address, which reboots in $reset_delay seconds"
    "$MSTFLINT" -d "$address" swreset </dev/null ||
        fail "$name did not accept the reset; those that did will still reboot, so keep the hosts drained"
}

confirm_drain() { # [--yes]
    say "Hosts to drain: ${hosts:-none}"
    [ -z "$unnamed" ] || say "And the hosts of these adapters: $unnamed"
    [ -z "$kept_up" ] || say "Hosts that must be in service: $kept_up"
    [ "$1" != --yes ] || return 0
    printf 'Are they drained? Type yes to reset wave %s: ' "$wanted"
    read -r reply || :
    case $reply in [Yy] | [Yy][Ee][Ss]) ;; *) fail "the drain was not confirmed, and nothing was reset" ;; esac
    # The drain may have taken hours.
    check_fabric
}

# The drain list holds only for the planned cabling, and a wave may start only after the one before.
check_fabric() {
    say "Checking that the fabric is ready for wave $wanted."
    verify --wave "$wanted" --before || fail "wave $wanted is not safe, and nothing was reset; mend the above, or make a new plan"
}

reset_wave() { # NUMBER [--yes]
    wanted=$1 is_wave=no has_resets=no
    waves
    [ "$is_wave" = yes ] || { say "The plan has no wave '$wanted'." >&2; exit 2; }
    reset_delay=${MTCR_SWRESET_TIMER:-15}
    { [ "$reset_delay" -ge 0 ] && [ "$reset_delay" -le 255 ]; } 2>/dev/null ||
        fail "MTCR_SWRESET_TIMER must be from 0 to 255"
    check_fabric
    running=$(fabric query --switches --json) || [ -n "$running" ] || fail "$IBFW cannot read the fabric"
    each_switch check_burnt
    if [ "$has_resets" = yes ]; then
        confirm_drain "$2"
        each_switch reset_switch
        sleep "$reset_delay"
    fi
    say "Waiting for wave $wanted to return."
    verify --wave "$wanted" --wait "${IBFW_WAIT:-600}" || fail "wave $wanted is not back as planned"
    say "Wave $wanted is done. Hosts to resume: ${hosts:-none}"
}

burn_adapter() {
    case $address in
        *:??:??.?) ;;
        *) fail "$name is on no PCI device, which $MSTFLINT needs: sysfs puts it on '$address'" ;;
    esac
    check_psid
    burn_device
    case $reset_by in
        reboot) say "$name: to run $to, reboot this host once it is drained" ;;
        *) say "$name: to run $to, once this host is drained: mstfwreset -d $address reset (or reboot)" ;;
    esac
    has_adapters=yes
}

# By PCI address: mstflint takes a name such as mlx5_0, but not the ibp59s0 that udev makes of it.
burn_adapters() {
    local_devices=' ' has_adapters=no
    for folder in "${IBFW_SYSFS:-/sys}"/class/infiniband/*; do
        [ -r "$folder/node_guid" ] || continue
        parent=$(readlink "$folder/device") || parent=''
        local_devices="${local_devices}0x$(tr -d : <"$folder/node_guid")=${parent##*/} "
    done
    action=burn_adapter
    adapters
    [ "$has_adapters" = yes ] || say "The plan burns no adapter of this host."
}

main() {
    report='' replace_pending=no
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM
    case $#:${1:-}:${2:-} in
        2:burn:--replace-pending | 2:adapters:--replace-pending) replace_pending=yes; set -- "$1" ;;
    esac
    case $#:${1:-}:${3:-} in
        1:burn:) burn_switches ;;
        2:reset: | 3:reset:--yes) reset_wave "$2" "${3:-}" ;;
        1:adapters:) burn_adapters ;;
        1:verify:) verify ;;
        *)
            say "usage: $0 burn [--replace-pending] | reset N [--yes] | adapters [--replace-pending] | verify" >&2
            exit 2 ;;
    esac
}
)sh";

}  // namespace

std::string_view burn_script_steps() { return kScriptSteps; }

}  // namespace fabric_inspect::firmware
