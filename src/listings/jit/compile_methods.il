// Has the JIT compile methods of an assembly, without calling them:
//
//   dotnet CompileMethods.dll ASSEMBLY REQUESTS ANSWERS
//
// ASSEMBLY is an absolute path, or the name of one that is loaded already. A request is three lines: a method's
// token in decimal, the type arguments of its type, and its own, with spaces between them. The first answer is
// the id of the module that was loaded. Each request then gets one, which is empty or says why it failed. A
// zero ends each answer.

// The types that a line names. They may be the assembly's own.
.method static class System.Type[] FindTypes(class System.Reflection.Assembly, string) {
  .locals (string[], class System.Type[], int32)  // names, types, index
  ldarg.1
  ldnull
  callvirt instance string[] System.String::Split(char[])
  dup
  stloc.0
  ldlen
  conv.i4
  dup
  stloc.2
  newarr System.Type
  stloc.1
previous:
  ldloc.1
  ldloc.2
  ldc.i4.1
  sub
  dup
  stloc.2
  ldarg.0
  ldloc.0
  ldloc.2
  ldelem.ref
  callvirt instance class System.Type System.Reflection.Assembly::GetType(string)
  dup
  brtrue found
  pop
  ldloc.0
  ldloc.2
  ldelem.ref
  ldc.i4.1
  call class System.Type System.Type::GetType(string, bool)
found:
  stelem.ref
  ldloc.2
  brtrue previous
  ldloc.1
  ret
}

// Takes the three lines of a request.
.method static void Compile(class System.Reflection.Assembly, string, string, string) {
  .locals (class System.Reflection.MethodBase, valuetype System.RuntimeMethodHandle)
  ldarg.0
  callvirt instance class System.Reflection.Module System.Reflection.Assembly::get_ManifestModule()
  ldarg.1
  call int32 System.Int32::Parse(string)
  callvirt instance class System.Reflection.MethodBase System.Reflection.Module::ResolveMethod(int32)
  stloc.0

  ldarg.2
  call bool System.String::IsNullOrEmpty(string)
  brtrue type_is_known
  ldloc.0
  callvirt instance valuetype System.RuntimeMethodHandle System.Reflection.MethodBase::get_MethodHandle()
  ldloc.0
  callvirt instance class System.Type System.Reflection.MemberInfo::get_DeclaringType()
  ldarg.0
  ldarg.2
  call class System.Type[] FindTypes(class System.Reflection.Assembly, string)
  callvirt instance class System.Type System.Type::MakeGenericType(class System.Type[])
  callvirt instance valuetype System.RuntimeTypeHandle System.Type::get_TypeHandle()
  call class System.Reflection.MethodBase System.Reflection.MethodBase::GetMethodFromHandle(valuetype System.RuntimeMethodHandle, valuetype System.RuntimeTypeHandle)
  stloc.0
type_is_known:

  ldarg.3
  call bool System.String::IsNullOrEmpty(string)
  brtrue method_is_known
  ldloc.0
  castclass System.Reflection.MethodInfo
  ldarg.0
  ldarg.3
  call class System.Type[] FindTypes(class System.Reflection.Assembly, string)
  callvirt instance class System.Reflection.MethodInfo System.Reflection.MethodInfo::MakeGenericMethod(class System.Type[])
  stloc.0
method_is_known:

  // PrepareMethod passes over a virtual method unless it has been given an entry point.
  ldloc.0
  callvirt instance valuetype System.RuntimeMethodHandle System.Reflection.MethodBase::get_MethodHandle()
  stloc.1
  ldloca.s 1
  call instance native int System.RuntimeMethodHandle::GetFunctionPointer()
  pop
  ldloc.1
  call void System.Runtime.CompilerServices.RuntimeHelpers::PrepareMethod(valuetype System.RuntimeMethodHandle)
  ret
}

// It is flushed at once, so that after a crash it is known how far the work got.
.method static void Answer(class System.IO.TextWriter, object) {
  ldarg.0
  ldarg.1
  callvirt instance void System.IO.TextWriter::Write(object)
  ldarg.0
  ldc.i4.0
  callvirt instance void System.IO.TextWriter::Write(char)
  ldarg.0
  callvirt instance void System.IO.TextWriter::Flush()
  ret
}

.method static void Serve(class System.Reflection.Assembly, class System.IO.TextReader, class System.IO.TextWriter) {
  .locals (string)  // why it failed
  ldarg.2
  ldarg.0
  callvirt instance class System.Reflection.Module System.Reflection.Assembly::get_ManifestModule()
  callvirt instance valuetype System.Guid System.Reflection.Module::get_ModuleVersionId()
  box System.Guid
  call void Answer(class System.IO.TextWriter, object)
next:
  ldnull
  stloc.0
attempt:
  ldarg.0
  ldarg.1
  callvirt instance string System.IO.TextReader::ReadLine()
  ldarg.1
  callvirt instance string System.IO.TextReader::ReadLine()
  ldarg.1
  callvirt instance string System.IO.TextReader::ReadLine()
  call void Compile(class System.Reflection.Assembly, string, string, string)
  leave answer
failed:
  callvirt instance string System.Exception::get_Message()
  stloc.0
  leave answer
answer:
  ldarg.2
  ldloc.0
  call void Answer(class System.IO.TextWriter, object)
  ldarg.1
  callvirt instance int32 System.IO.TextReader::Peek()
  ldc.i4.0
  bge next
  ret
  .try attempt to failed catch System.Exception handler failed to answer
}

.method static class System.Reflection.Assembly Load(string) {
  ldarg.0
  dup
  call bool System.IO.Path::IsPathRooted(string)
  brfalse by_name
  call class System.Reflection.Assembly System.Reflection.Assembly::LoadFrom(string)
  ret
by_name:
  call class System.Reflection.Assembly System.Reflection.Assembly::Load(string)
  ret
}

.method static void Main(string[]) {
attempt:
  ldarg.0
  ldc.i4.0
  ldelem.ref
  call class System.Reflection.Assembly Load(string)
  ldarg.0
  ldc.i4.1
  ldelem.ref
  call class System.IO.StreamReader System.IO.File::OpenText(string)
  ldarg.0
  ldc.i4.2
  ldelem.ref
  call class System.IO.StreamWriter System.IO.File::CreateText(string)
  call void Serve(class System.Reflection.Assembly, class System.IO.TextReader, class System.IO.TextWriter)
  leave end
failed:
  callvirt instance string System.Exception::get_Message()
  call void System.Console::WriteLine(string)
  leave end
end:
  // A module initializer may have started a thread that would keep the process alive.
  ldc.i4.0
  call void System.Environment::Exit(int32)
  ret
  .try attempt to failed catch System.Exception handler failed to end
}
