#!/bin/bash
# Wraps finished binaries as a .NET tool: one package for each runtime identifier, and one that points to them.
# It needs the .NET 10 SDK, and publishes nothing.
#
#   cmake/dotnet-tool.sh FOLDER RID=BINARY...
#   cmake/dotnet-tool.sh packages linux-x64=build-static/pvanalyze win-x64=build-windows/pvanalyze.exe
set -euo pipefail

id=pvanalyze-native # "pvanalyze" is the id of the C# tool.
root=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n 's/^  VERSION //p' "$root/CMakeLists.txt")

refuse() {
  echo "error: $1" >&2
  exit 1
}

(($# >= 2)) || refuse "usage: $0 FOLDER RID=BINARY..."
output=$1
shift
for pair in "$@"; do
  [[ $pair =~ ^[a-z]+(-[a-z0-9]+)+= ]] || refuse "'$pair' is not RID=BINARY, such as linux-x64=build-static/pvanalyze"
  [[ -f ${pair#*=} ]] || refuse "there is no file '${pair#*=}'"
done

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# pack ID TYPE RID SETTINGS: packs the folder of that RID, with those elements as the tool's settings.
pack() {
  local folder=$work/$3
  mkdir -p "$folder/tools"
  cp -r "$root/README.md" "$root/LICENSE" "$root/cmake/notices" "$folder"
  echo "<DotNetCliTool Version=\"2\">$4</DotNetCliTool>" >"$folder/tools/DotnetToolSettings.xml"
  cat >"$folder/tool.nuspec" <<END
<package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd">
  <metadata>
    <id>$1</id>
    <version>$version</version>
    <authors>The pvanalyze project</authors>
    <description>Records and analyzes .NET traces. A native program that needs no runtime.</description>
    <license type="expression">MIT</license>
    <readme>README.md</readme>
    <packageTypes><packageType name="$2" /></packageTypes>
  </metadata>
  <files>
    <file src="README.md" />
    <file src="LICENSE" />
    <file src="notices/*" target="notices" />
    <file src="tools/*" target="tools/any/$3" />
  </files>
</package>
END
  dotnet pack "$folder/tool.nuspec" --output "$output"
}

pointers=
for pair in "$@"; do
  rid=${pair%%=*}
  program=pvanalyze
  [[ $rid != win-* ]] || program=pvanalyze.exe
  mkdir -p "$work/$rid/tools"
  install -m 755 "${pair#*=}" "$work/$rid/tools/$program"
  pack "$id.$rid" DotnetToolRidPackage "$rid" \
    "<Commands><Command Name=\"pvanalyze\" EntryPoint=\"$program\" Runner=\"executable\" /></Commands>"
  pointers+="<RuntimeIdentifierPackage RuntimeIdentifier=\"$rid\" Id=\"$id.$rid\" />"
done
pack "$id" DotnetTool any \
  "<Commands><Command Name=\"pvanalyze\" /></Commands><RuntimeIdentifierPackages>$pointers</RuntimeIdentifierPackages>"
